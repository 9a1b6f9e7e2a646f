#pragma once

#include "rocm_doctor/facts.hpp"

namespace rocm_doctor {

struct Context;

enum class CheckStatus { done, partial, skipped, failed };

constexpr std::string_view names_of(CheckStatus /*status*/)
{
  return "done partial skipped failed";
}

// How a check ended. A gap that is not excused turns a healthy verdict into "could not tell".
struct Outcome {
  CheckStatus status = CheckStatus::done;
  std::string reason;
  // The gap is normal: the evidence does not apply here, or ordinary users cannot read it.
  bool excused = false;

  static Outcome done();
  // Its rows are true, but there may be more: no rule passes on them, and none argues from absence.
  static Outcome partial(std::string reason);
  static Outcome partial_but_excused(std::string reason);
  // Its tables count as not filled, so the rules that read them are not checked.
  static Outcome not_applicable(std::string reason);
  static Outcome skipped(std::string reason);
  static Outcome failed(std::string reason);
};

enum class Scope {
  software, // always runs
  machine,  // left out under --gfx
  probe,    // runs vendor code: also left out under --root and --level static
};

// One subject. Its rules are the TOML files in checks/<name>/.
struct Check {
  std::string name;
  std::string about;
  Scope scope = Scope::software;
  std::vector<Table> tables;      // those that it alone fills
  std::vector<std::string> reads; // earlier checks whose tables it reads; --only brings them along
  Outcome (*collect)(const Context& context, Facts& facts) = nullptr;
};

struct CheckRecord {
  std::string name;
  Outcome outcome;
  std::int64_t milliseconds = 0;
  std::vector<std::string> tables;
};

Coverage coverage_after(CheckStatus status);

} // namespace rocm_doctor
