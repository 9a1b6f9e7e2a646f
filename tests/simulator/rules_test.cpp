// Planted mistakes: each would pass on a forgiving simulator, and fail or do harm on hardware.
#include "simulator/client.hpp"
#include "support/catch.hpp"

#include <sys/resource.h>

namespace rocm_doctor {
namespace {

void check_broken_rule(const std::optional<CommandResult>& result, const std::string& rule)
{
  if (result) {
    CHECK_THAT(result->out, Catch::Contains("rocm-sim: broken rule: ") && Catch::Contains(rule));
    CHECK(result->status == 86);
  }
}

std::optional<CommandResult> run_with_mistake(const std::string& mistake, const std::string& faults = "")
{
  return run_client({.faults = faults, .environment = {"MISTAKE=" + mistake}});
}

} // namespace

TEST_CASE("a mistake in a dispatch breaks its rule")
{
  const auto [mistake, rule] = GENERATE(table<std::string, std::string>({
      {"agent-scope", "at system scope"},
      {"no-barrier-bit", "has the barrier bit"},
      {"header-first", "the header is written last"},
      {"doorbell-ahead", "the packet's index, not the next one"},
      {"full-ring", "room in the ring"},
      {"arguments-in-vram", "kernarg pool"},
      {"arguments-from-other-pool", "kernarg pool"},
      {"misaligned", "aligned to 16 bytes"},
      {"one-dimension", "does not declare are 1"},
      {"grid-in-groups", "the grid counts lanes"},
      {"no-lds", "the LDS that the kernel's symbol names"},
      {"data-on-host", "coarse-grained VRAM"},
      {"too-much-vram", "under 256 MiB"},
  }));
  INFO(mistake);
  check_broken_rule(run_with_mistake(mistake), rule);
}

TEST_CASE("a mistake in a kernel breaks its rule")
{
  const auto [body, rule] = GENERATE(table<std::string, std::string>({
      {"c[0] = *(__attribute__((address_space(4))) unsigned*)__builtin_amdgcn_implicitarg_ptr();",
       "hidden arguments"},
      {"volatile unsigned values[64]; values[lane % 64] = 1; c[0] = values[arguments.k];",
       "no scratch memory"},
      {"static __attribute__((shared)) unsigned local[255]; local[lane] = lane; c[0] = local[arguments.k];",
       "within its LDS"},
      {"for (unsigned turn = 0; turn < 50'000 * arguments.k; ++turn) asm volatile(\"s_nop 0\");",
       "under 100 ms"},
  }));
  check_broken_rule(run_client_with_kernel(body), rule);
}

TEST_CASE("arguments may not change under a running kernel")
{
  // It runs until the host has changed `k`.
  const std::string body = "auto* words = (volatile __attribute__((address_space(4))) unsigned*)"
                           "__builtin_amdgcn_kernarg_segment_ptr();"
                           "for (const unsigned first = words[8]; words[8] == first;) {}";
  check_broken_rule(run_client_with_kernel(body, {"MISTAKE=arguments-reused"}), "until completion");
}

TEST_CASE("a hung queue is left alone")
{
  check_broken_rule(run_with_mistake("clean-up-after-timeout", "hang"), "all clean-up is skipped");
}

TEST_CASE("core files are off before a kernel runs")
{
  rlimit limit{};
  if (::getrlimit(RLIMIT_CORE, &limit) != 0 || limit.rlim_max == 0) {
    skip("core files cannot be switched on here");
    return;
  }
  check_broken_rule(run_with_mistake("core-files"), "RLIMIT_CORE");
}

TEST_CASE("memory that was not mapped to the GPU faults")
{
  if (const auto result = run_with_mistake(GENERATE("no-access", "arguments-from-malloc"))) {
    CHECK_THAT(result->out, Catch::Contains("memory fault at"));
  }
}

TEST_CASE("the CPU reaches VRAM only through a large BAR")
{
  const auto large = run_with_mistake("cpu-writes-vram");
  const auto small = run_with_mistake("cpu-writes-vram", "small-bar");
  if (large && small) {
    CHECK(large->status == 0);
    CHECK(small->status == 139);
  }
}

TEST_CASE("the rules can be lifted for programs that are no probes")
{
  const std::string mistake = GENERATE("MISTAKE=agent-scope", "MISTAKE=too-much-vram");
  if (const auto result = run_client({.environment = {mistake, "ROCM_SIM_RULES=off"}})) {
    CHECK(result->status == 0);
  }
}

} // namespace rocm_doctor
