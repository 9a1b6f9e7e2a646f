#include "support/catch.hpp"
#include "support/diagnose.hpp"
#include "support/gpu.hpp"
#include "support/python.hpp"
#include "support/tensile_data.hpp"

namespace rocm_doctor {
namespace {

Report examine_light(const Machine& machine, std::optional<std::string> target = std::nullopt)
{
  return diagnose(machine, Options{.target = std::move(target), .only = "tensile,coverage"});
}

} // namespace

TEST_CASE("hipBLASLt's data counts only when a variable sends work to it")
{
  Machine machine;
  add_gpu(machine, {.gfx = "gfx1151"});
  install_rocm_for(machine, "7.2.1", {"gfx1151"});
  CHECK(passes(examine_light(machine), "hipblaslt.missing-data"));

  machine.set_env("ROCBLAS_USE_HIPBLASLT", "1");
  const Report report = examine_light(machine);
  CHECK(fires(report, "hipblaslt.missing-data"));
  CHECK_THAT(commands_of(finding_of(report, "hipblaslt.missing-data")),
             Catch::Contains("unset ROCBLAS_USE_HIPBLASLT"));

  write_hipblaslt_data(machine, "/opt/rocm/lib/hipblaslt/library", "gfx1151");
  CHECK(passes(examine_light(machine), "hipblaslt.missing-data"));
}

TEST_CASE("compressed data in a target's folder serves only the builds that decompress")
{
  const auto [release, is_read] = GENERATE(table<std::string, bool>({{"7.13.0", true}, {"7.1.1", false}}));
  Machine machine;
  add_gpu(machine, {.gfx = "gfx1151"});
  install_rocm_for(machine, release, {"gfx1151"});
  write_hipblaslt_data(machine, "/opt/rocm/lib/hipblaslt/library/gfx1151", "gfx1151", Compression::zlib);
  machine.set_env("ROCBLAS_USE_HIPBLASLT", "1");
  const Report report = examine_light(machine);

  CHECK((is_read ? passes(report, "hipblaslt.missing-data") : fires(report, "hipblaslt.missing-data")));
}

TEST_CASE("PyTorch picks hipBLASLt only where it suits every visible GPU")
{
  const auto [gpus, preference, is_used] = GENERATE(table<Targets, std::string, bool>({
      {{"gfx942"}, "", true},
      {{"gfx942"}, "0", false},
      {{"gfx1100"}, "", false},
      {{"gfx1100"}, "1", true},
      {{"gfx1030"}, "1", false},
      {{"gfx942", "gfx1100"}, "", false},
  }));
  CAPTURE(gpus, preference);
  Machine machine;
  for (const std::string& gfx : gpus) {
    add_gpu(machine, {.gfx = gfx});
  }
  const Venv venv = make_venv(machine, "/home/ada/venv");
  install_torch(machine, venv, "2.8.0", rocm_build_for("6.4.1", gpus));
  write_rocblas_data(machine, venv.torch_lib() + "/rocblas/library", "6.4.1", gpus);
  if (!preference.empty()) {
    machine.set_env("TORCH_BLAS_PREFER_HIPBLASLT", preference);
  }
  const Report report = examine_light(machine, venv.prefix);

  CHECK((is_used ? fires(report, "hipblaslt.missing-data") : passes(report, "hipblaslt.missing-data")));
}

} // namespace rocm_doctor
