#include "report/broken_machine.hpp"
#include "report/formats.hpp"
#include "report/redaction.hpp"
#include "rocm_doctor/document.hpp"
#include "rocm_doctor/facts/system.hpp"
#include "rocm_doctor/text.hpp"
#include "support/catch.hpp"
#include "support/diagnose.hpp"

#include <fmt/core.h>

using namespace rocm_doctor;

namespace {

std::string redacted(const std::string& text, const System& system = {.host_name = "wren.lab.example",
                                                                      .user = "ann",
                                                                      .home = "/home/ann"})
{
  Facts facts = empty_facts();
  facts.add(system);
  std::vector<CheckRecord> checks = {{.outcome = Outcome::failed(text)}};
  redact(facts, checks);
  const std::string once = checks.front().outcome.reason;
  redact(facts, checks);
  CHECK(checks.front().outcome.reason == once);
  return once;
}

} // namespace

TEST_CASE("what is private goes, and distinct values stay distinct")
{
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"/home/ann/venv:/home/anna/lib:/scratch/ann_runs", "~/venv:/home/<user-1>/lib:/scratch/<user>_runs"},
      {"ann@wren:~$ ssh wren.lab.example", "<user>@<host-1>:~$ ssh <host-1>"},
      {"HF_TOKEN=abc123 --api-key zyx987 password: 'p w'",
       "HF_TOKEN=<secret-1> --api-key <secret-3> password: <secret-2>"},
      {"pip install -i https://bob:hunter2@pypi.example/x",
       "pip install -i https://<secret-1>@pypi.example/x"},
      {"Authorization: Bearer abcdefgh1234", "Authorization: Bearer <secret-1>"},
      {"with hf_AbCdEfGhIjKlMnOpQrSt", "with <secret-1>"},
      {"from 10.1.2.3:29500 to 10.1.2.4, 10.1.2.3", "from <address-1>:29500 to <address-2>, <address-1>"},
      {"fe80::1ff:fe23:4567 0c:42:a1:5e:11:9f bob@mail.example", "<address-3> <address-2> <address-1>"},
      {"GPU-1901ead3a2ecd4a6,GPU-084cafeae17e7696", "<uuid-1>,<uuid-2>"},
  }));
  CHECK(redacted(text) == expected);
}

TEST_CASE("what only looks private stays")
{
  const std::string text =
      GENERATE("channel annex planner", "amdgpu 0000:03:00.0 at 12:30:45", "6.19.14.31400000",
               "librocblas.so.4.4.1.2 6.6.87.2-microsoft", "std::bad_alloc Tensile::hip::load",
               "max_tokens are 4096", "hipMalloc@hip_4.2 memcpy@GLIBC_2.14");
  CHECK(redacted(text) == text);
}

TEST_CASE("a stock name does not eat the paths that hold it")
{
  CHECK(redacted("/home/rocm/x /opt/rocm/lib on ubuntu",
                 {.host_name = "ubuntu", .user = "rocm", .home = "/home/rocm"}) ==
        "~/x /opt/rocm/lib on ubuntu");
}

TEST_CASE("planted markers reach no format that leaves the machine")
{
  Machine machine;
  const PlacedGpu gpu = add_gpu(machine);
  set_kfd_property(machine, gpu.node_folder + "/properties", "unique_id", 0x5ec2e75ec2e75ec2);
  machine.write("/proc/sys/kernel/hostname", "marker-host.example\n");
  machine.write("/etc/passwd",
                fmt::format("marker-user:x:{0}:{0}::/data/marker-home:/bin/sh\n", Machine::user_uid()));
  machine.write("/etc/group", fmt::format("render:x:{}:\n", Machine::owner_gid()));
  machine.log_in(Machine::user_uid(), {});
  machine.set_env("HOME", "/data/marker-home");
  machine.set_env("USER", "marker-user");
  machine.set_env("AWS_SECRET_ACCESS_KEY", "marker-unlisted");
  machine.set_env("HIP_PATH", "/scratch/marker-user/hip?token=marker-token");
  write_rocm_prefix(machine, "/data/marker-home/rocm", rocm_build("6.4.1"));
  const std::string program = write_rocm_program(machine, "/data/marker-home/solver", rocm_build("6.4.1"));
  const std::string log =
      machine.write("/run.log", "marker-host 192.0.2.77 API_KEY=marker-key /home/marker-friend/x: Unable "
                                "to open /dev/kfd read-write: Permission denied\n");
  const auto output = [&](const std::string& format, const char* flag) {
    return check_machine(machine, {program, "--log", log, "--label", "rack-7", "--format", format, flag}).out;
  };

  const std::string plain = output("json", "--no-redact");
  for (const char* marker : {"marker-host", "marker-user", "marker-home", "marker-token", "marker-key",
                             "marker-friend", "5ec2e7", "192.0.2.77"}) {
    CHECK_THAT(plain, Catch::Contains(marker));
  }
  CHECK_THAT(plain, !Catch::Contains("marker-unlisted"));
  for (const char* format : {"json", "markdown", "junit", "github", "prometheus", "line"}) {
    CAPTURE(format);
    CHECK_THAT(output(format, "-v"), Catch::Contains("access.not-in-group") && !Catch::Contains("marker") &&
                                         !Catch::Contains("5ec2e7") && !Catch::Contains("192.0.2.77"));
  }
  CHECK_THAT(output("markdown", "-v"), Catch::Contains("render \"$USER\"") && Catch::Contains("rack-7"));
}
