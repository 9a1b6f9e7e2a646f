// The real doctor, with real ROCm libraries, on the simulator.

#include "rocm_doctor/document.hpp"
#include "rocm_doctor/text.hpp"
#include "support/catch.hpp"
#include "support/simulated.hpp"
#include "support/system_libraries.hpp"

#include <cstdlib>

namespace rocm_doctor {
namespace {

struct SimulatedRun {
  int status = 0;
  Document report;

  const std::vector<Document>& rows(std::string_view table) const { return report["facts"][table].items(); }

  // Null if there is no error or warning.
  Document first_finding() const
  {
    const std::vector<Document>& findings = report["findings"].items();
    return findings.empty() || findings.front()["severity"].text() == "note" ? Document() : findings.front();
  }

  std::string cause_of(std::string_view id) const
  {
    for (const Document& finding : report["findings"].items()) {
      if (finding["id"].text() == id) {
        return finding["explained_by"].text_or("nothing");
      }
    }
    return "not found";
  }

  std::string gpus_where(std::string_view step, std::string_view ending = "passed") const
  {
    for (const Document& row : rows("probe_steps")) {
      if (row["step"].text() == step && row["ending"].text() == ending) {
        return row["gpus"].text_or("all");
      }
    }
    return "none";
  }

  std::string account() const
  {
    return to_json(report["findings"], 1) + to_json(report["facts"]["probe_steps"], 1);
  }
};

std::optional<SimulatedRun> examine(const Simulation& simulation, std::vector<std::string> arguments = {})
{
  arguments.emplace_back("--json");
  const std::optional<CommandResult> result = run_doctor_simulated(simulation, arguments);
  if (!result) {
    return std::nullopt;
  }
  INFO(result->err);
  return SimulatedRun{result->status, required(parse_json(result->out))};
}

// Machines with these targets: all under CI, where they are put three to a machine, and else a few.
std::vector<std::string> machines_for(const std::string& a_few, const std::string& others)
{
  std::vector<std::string> machines;
  int count = 0;
  for (const std::string& target : split_words(a_few + (std::getenv("CI") != nullptr ? " " + others : ""))) {
    if (count++ % 3 == 0) {
      machines.push_back("gfx" + target);
    } else {
      machines.back() += ",gfx" + target;
    }
  }
  return machines;
}

std::string all_gpus_of(const std::string& machine)
{
  return std::string("0, 1, 2").substr(0, 3 * split(machine, ',').size() - 2);
}

// A program that links these libraries, and runs on the first stack's ld.so.
std::string program_on(const Tree& tree, const std::vector<RealStack>& stacks, const std::vector<std::string>& names)
{
  ElfStub program{.interpreter = stacks.front().loader};
  for (const RealStack& stack : stacks) {
    program.rpath = program.rpath ? *program.rpath + ":" + stack.folder : stack.folder;
  }
  for (const std::string& name : names) {
    program.needs.push_back({name});
  }
  return tree.write("/program", elf_bytes(program), 0755);
}

} // namespace

TEST_CASE("the ladder passes on the system's ROCr")
{
  for (const std::string& machine :
       machines_for("803 90a 1030", "701 702 801 802 805 810 900 902 904 906 908 909 90c 1010 1011 1012 1013 "
                                    "1031 1032 1033 1034 1035")) {
    const auto run = examine({.gpus = machine}, {"--only", "probes"});
    if (!run) {
      return;
    }
    INFO(machine << run->account());
    CHECK(run->status == 0);
    for (const char* step : {"driver_query", "barrier", "gemm_fp32", "gemm_fp64", "speed", "release"}) {
      CHECK(run->gpus_where(step) == all_gpus_of(machine));
    }
    for (const Document& gpu : run->rows("probed_gpus")) {
      CHECK(gpu["percent_of_peak"].real() > 25);
      CHECK(gpu["percent_of_peak"].real() < 100);
    }
  }
}

TEST_CASE("the ladder passes on ROCr and HIP 6.3.3")
{
  const auto conda = conda_hip_stack();
  if (!conda) {
    return;
  }
  for (const std::string& machine :
       machines_for("942 1100 1201", "701 702 801 802 803 805 810 900 902 904 906 908 909 90a 90c 1010 1011 1012 1013 "
                                     "1030 1031 1032 1033 1034 1035 1036 1101 1102 1103 1150 1151 1152 1200")) {
    const auto run = examine({.gpus = machine}, {conda->root, "--only", "probes"});
    if (!run) {
      return;
    }
    INFO(machine << run->account());
    CHECK(run->status == 0);
    for (const char* step : {"gemm_fp64", "speed", "hip_kernel", "hip_compile"}) {
      CHECK(run->gpus_where(step) == all_gpus_of(machine));
    }
  }
}

TEST_CASE("a fault on one GPU is named, and does not hide the other GPU")
{
  struct Fault {
    const char* name;
    const char* id;
    const char* step;
    const char* words;
  };
  const Fault fault = GENERATE(Fault{"queue-crash", "probe.crashed", "queue", "libhsa-runtime64"},
                               Fault{"queue-refused", "hsa.queue-failed", "queue", "OUT_OF_RESOURCES"},
                               Fault{"no-memory", "hsa.memory-failed", "memory", "OUT_OF_RESOURCES"},
                               Fault{"hang", "probe.hung", "gemm_fp32", "libhsa-runtime64"},
                               Fault{"vm-fault", "gemm.memory-fault", "gemm_fp32", "page not present"},
                               Fault{"illegal-instruction", "gemm.memory-fault", "gemm_fp32", "ILLEGAL_INSTRUCTION"},
                               Fault{"skipped-kernel", "gemm.wrong-result", "gemm_fp32", "never written"},
                               Fault{"flipped-bit", "gemm.wrong-result", "gemm_fp32", "1 of 70 elements"});
  const auto run = examine({.gpus = "gfx1030x2", .faults = fault.name + std::string("@0")},
                           {"--level", "quick", "--timeout", "16"});
  if (!run) {
    return;
  }
  INFO(fault.name << run->account());
  const Document finding = run->first_finding();
  CHECK(run->status == 1);
  CHECK(finding["id"].text_or("") == fault.id);
  CHECK(finding["evidence"]["step"].text_or("") == fault.step);
  CHECK(finding["evidence"]["gpu"].value().to_string() == "0");
  CHECK_THAT(to_json(finding["evidence"]), Catch::Contains(fault.words));
  CHECK(run->gpus_where("gemm_fp32") == "1");
}

TEST_CASE("a child that outlives its kill ends all probes, and holds nothing of the doctor's")
{
  // Through a pipe, which would stay open for two minutes if the child had it.
  const auto result = run_simulated(
      {.gpus = "gfx1030x2", .faults = "unkillable@0"},
      {"timeout", "60", "sh", "-c", R"("$0" --json --timeout 16 | cat)", built_file("rocm-doctor")});
  if (!result) {
    return;
  }
  REQUIRE(result->status == 0);
  const SimulatedRun run{.report = required(parse_json(result->out))};
  INFO(run.account());
  CHECK(run.first_finding()["id"].text_or("") == "probe.hung");
  CHECK(run.first_finding()["evidence"]["outlived_kill"].value().integer() == 1);
  CHECK(run.gpus_where("memory") == "0");
  CHECK_THAT(to_json(run.report["checks"]), Catch::Contains("cannot be killed"));
}

TEST_CASE("Ctrl-C leaves no child behind")
{
  const char* script = R"sh(
    env --default-signal=INT "$0" >/dev/null & doctor=$!
    until grep -qs gemm_fp32 "$ROCM_SIM_TRACE"; do sleep 0.05; done
    child=$(grep -ls "^PPid:.$doctor$" /proc/[0-9]*/status) || exit 1
    kill -INT $doctor
    while grep -qs '^State:.[^Z]' $child; do sleep 0.05; done)sh";
  const Tree tree;
  const auto result = run_simulated({.faults = "hang", .environment = {"ROCM_SIM_TRACE=" + tree.write("/trace")}},
                                    {"timeout", "30", "sh", "-c", script, built_file("rocm-doctor")});
  CHECK(result.value_or(CommandResult{}).status == 0);
}

TEST_CASE("a GPU reset is reported as one")
{
  const auto conda = conda_hip_stack();
  if (const auto run = conda ? examine({.faults = "reset"}, {conda->root}) : std::nullopt) {
    CHECK(run->first_finding()["evidence"]["detail"].text_or("") == "the driver reset the GPU");
  }
}

TEST_CASE("a corrupt peer copy names its pairs")
{
  if (const auto run = examine({.gpus = "gfx90ax3", .faults = "corrupt-peer-copy@2"})) {
    INFO(run->account());
    CHECK(run->first_finding()["id"].text_or("") == "multi.peer-copy-failed");
    CHECK(run->first_finding()["evidence"]["pairs"].text_or("") == "0 to 2, 1 to 2, 2 to 0, 2 to 1");
    CHECK(run->gpus_where("peer_copy") == "0 to 1, 1 to 0");
  }
}

TEST_CASE("a failed copy is tried again without SDMA, and that fix is verified")
{
  if (const auto run = examine({.faults = "broken-sdma"}, {"--level", "quick"})) {
    const Document finding = run->first_finding();
    INFO(run->account());
    REQUIRE(finding["id"].text_or("") == "hsa.memory-failed");
    CHECK_THAT(to_json(finding["fixes"].items().at(0)), Catch::Contains("HSA_ENABLE_SDMA=0"));
    CHECK(finding["fixes"].items().at(0)["verified"].flag());
  }
}

TEST_CASE("one slow GPU of eight is a warning")
{
  if (const auto run = examine({.gpus = "gfx90ax8", .faults = "slow@5"})) {
    INFO(run->account());
    CHECK(run->status == 0);
    CHECK(run->first_finding()["id"].text_or("") == "gemm.slow");
    CHECK(run->first_finding()["evidence"]["gpu"].value().integer() == 5);
    CHECK(run->rows("probe_reach").at(0)["peer_copy"].integer() == 56);
  }
}

TEST_CASE("where ROCr cannot start, the static cause comes first")
{
  if (const auto run = examine({.faults = "denied-node"})) {
    CHECK_THAT(run->first_finding()["id"].text_or(""), Catch::StartsWith("access."));
    CHECK_THAT(run->cause_of("hsa.init-failed"), Catch::StartsWith("access."));
    CHECK(run->rows("device_opens").at(0)["errno"].integer() == 13);
  }
  if (const auto run = examine({.environment = {"HSA_OVERRIDE_GFX_VERSION=gfx1030"}}, {"--level", "quick"})) {
    CHECK(run->first_finding()["id"].text_or("") == "override.malformed");
    CHECK(run->cause_of("hsa.init-failed") == "override.malformed");
  }
}

TEST_CASE("a GPU that this ROCr does not know is missing, and its neighbour is still found")
{
  if (const auto run = examine({.gpus = "gfx1201,gfx1030"}, {"--level", "quick"})) {
    INFO(run->account());
    CHECK(run->gpus_where("agents", "failed") == "0");
    CHECK(run->gpus_where("gemm_fp32") == "1");
  }
}

TEST_CASE("busy, hidden and unsafe GPUs get no work")
{
  if (const auto run = examine({.faults = "busy"})) {
    CHECK(run->status == 0);
    CHECK_FALSE(run->first_finding());
    CHECK(run->gpus_where("memory") == "none");
    CHECK(run->rows("probed_gpus").at(0)["left_alone"].text() == "in_use");
  }
  if (const auto run = examine({.faults = "busy"}, {"--force-probe", "--level", "quick"})) {
    CHECK(run->gpus_where("gemm_fp32") == "0");
  }
  for (const char* variable : {"HIP_VISIBLE_DEVICES=1", "ROCR_VISIBLE_DEVICES=1", "HSA_OVERRIDE_GFX_VERSION=10.3.0"}) {
    if (const auto run = examine({.gpus = "gfx906,gfx1031", .environment = {variable}}, {"--level", "quick"})) {
      INFO(variable << run->account());
      CHECK(run->gpus_where("memory") == "1");
      CHECK(run->gpus_where("gemm_fp32") == "1");
    }
  }
}

TEST_CASE("real rocBLAS multiplies where it has data, and its abort elsewhere is explained")
{
  const Tree tree;
  const auto stack = new_rocblas_stack();
  const auto run = stack ? examine({.gpus = "gfx1151,gfx1030"}, {program_on(tree, {*stack}, {"librocblas.so.4"})})
                         : std::nullopt;
  if (!run) {
    return;
  }
  INFO(run->account());
  CHECK_THAT(run->first_finding()["id"].text_or(""), Catch::EndsWith(".missing-target"));
  CHECK(run->cause_of("blas.init-failed") == run->first_finding()["id"].text_or(""));
  CHECK_THAT(run->account(), Catch::Contains("rocBLAS error: Cannot read"));
  CHECK(run->gpus_where("blas_fp16") == "1");
}

TEST_CASE("two real rocBLAS in one process: the static cause comes first, with the abort under it")
{
  const Tree tree;
  const auto newer = new_rocblas_stack();
  const auto older = old_rocblas_stack();
  const auto run = newer && older
                       ? examine({}, {program_on(tree, {*newer, *older}, {"librocblas.so.0", "librocblas.so.4"})})
                       : std::nullopt;
  if (!run) {
    return;
  }
  INFO(run->account());
  CHECK(run->gpus_where("gemm_fp32") == "0");
  CHECK_THAT(run->first_finding()["id"].text_or(""), Catch::StartsWith("lib.") || Catch::StartsWith("tensile."));
  CHECK(run->cause_of("blas.init-failed") == run->first_finding()["id"].text_or(""));
}

} // namespace rocm_doctor
