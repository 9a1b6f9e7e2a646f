#include "support/catch.hpp"
#include "support/diagnose.hpp"
#include "support/rocm_install.hpp"

namespace rocm_doctor {
namespace {

Machine wsl_machine(const std::string& release = "7.2.1")
{
  Machine machine;
  machine.set_kernel("6.6.87.2-microsoft-standard-WSL2");
  machine.write("/dev/dxg", "", 0666);
  RocmBuild build = rocm_build(release);
  build["hsa-runtime64"].elf.strings.emplace_back("librocdxg.so");
  write_library(machine, install_rocm(machine, build) + "/lib/librocdxg.so", {.soname = "librocdxg.so"});
  write_library(machine, "/usr/lib/wsl/lib/libdxcore.so", {.soname = "libdxcore.so"});
  register_library_folder(machine, "/usr/lib/wsl/lib");
  machine.set_env("HSA_ENABLE_DXG_DETECTION", "1");
  return machine;
}

TEST_CASE("WSL needs neither amdgpu nor /dev/kfd")
{
  const Report report = diagnose(wsl_machine());

  CHECK(passes(report, "wsl.no-dxg"));
  CHECK(passes(report, "wsl.dxg-library-missing"));
  CHECK(passes(report, "wsl.detection-off"));
  CHECK(passes(report, "wsl.native-runtime"));
  CHECK(is_quiet(report));
}

TEST_CASE("without /dev/dxg the fix is in Windows")
{
  const Machine machine = wsl_machine();
  machine.remove("/dev/dxg");
  CHECK(fires(diagnose(machine), "wsl.no-dxg"));

  machine.set_kernel("4.4.0-19041-Microsoft");
  CHECK_THAT(commands_of(finding_of(diagnose(machine), "wsl.no-dxg")), Catch::Contains("--set-version"));
}

TEST_CASE("both libraries on the way to Windows must be found")
{
  const auto [removed, advice] = GENERATE(table<std::string, std::string>({
      {"/opt/rocm-7.2.1/lib/librocdxg.so", "rocdxg-roct"},
      {"/usr/lib/wsl/lib/libdxcore.so", "wsl.exe --update"},
      {"/etc/ld.so.cache", "echo /usr/lib/wsl/lib"},
  }));
  const Machine machine = wsl_machine();
  machine.remove(removed);
  const Report report = diagnose(machine);

  CHECK(fires(report, "wsl.dxg-library-missing"));
  CHECK_THAT(commands_of(finding_of(report, "wsl.dxg-library-missing")), Catch::Contains(advice));
}

TEST_CASE("the runtime looks for /dev/dxg unasked only from ROCm 7.13 on")
{
  Machine older = wsl_machine();
  older.unset_env("HSA_ENABLE_DXG_DETECTION");
  CHECK(fires(diagnose(older), "wsl.detection-off"));

  Machine newer = wsl_machine("7.13.0");
  newer.unset_env("HSA_ENABLE_DXG_DETECTION");
  CHECK(passes(diagnose(newer), "wsl.detection-off"));
  newer.set_env("HSA_ENABLE_DXG_DETECTION", "0");
  CHECK(fires(diagnose(newer), "wsl.detection-off"));
}

TEST_CASE("a bundled runtime for native Linux is named, though the system's is right")
{
  const Machine machine = wsl_machine();
  RocmBuild bundled = rocm_build("6.2.4");
  bundled["hsa-runtime64"].elf.strings.emplace_back("/dev/kfd");
  write_rocm_prefix(machine, "/srv/app", bundled);
  const Report report = diagnose(machine, write_rocm_program(machine, "/srv/app/bin/solver", bundled,
                                                             {"amdhip64"}, {.rpath = "/srv/app/lib"}));

  CHECK(fires(report, "wsl.native-runtime"));
  CHECK_THAT(finding_of(report, "wsl.native-runtime").title,
             Catch::StartsWith("/srv/app/lib/libhsa-runtime64"));
}

} // namespace
} // namespace rocm_doctor
