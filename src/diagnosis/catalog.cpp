#include "diagnosis/catalog.hpp"

#include "checks/checks.hpp"
#include "rocm_doctor/embedded.hpp"
#include "rocm_doctor/facts/fix_trials.hpp"
#include "rocm_doctor/facts/options.hpp"
#include "rocm_doctor/text.hpp"

namespace rocm_doctor {

RuleSet built_in_rules_for(const RuleNeeds& needs)
{
  RuleSet rules;
  for (const Check& check : all_checks()) {
    // The snippets that all share are among the system's files.
    if (!needs.checks.empty() && check.name != "system" && !contains(needs.checks, check.name)) {
      continue;
    }
    const std::string folder = "checks/" + check.name + "/";
    for (const EmbeddedFile& file : knowledge_files()) {
      const bool holds_rules = file.name.ends_with("/rules.toml") || file.name.ends_with(".rules.toml");
      if (file.name.starts_with(folder) && holds_rules &&
          (needs.signatures || !file.name.starts_with("checks/log/signatures/"))) {
        read_rule_file(rules, {.file = std::string(file.name), .check = check.name}, file.bytes);
      }
    }
  }
  return rules;
}

Facts built_in_schema()
{
  Facts facts;
  facts.declare(table_of<Options>());
  facts.declare(table_of<IgnoredRule>());
  for (const Check& check : all_checks()) {
    for (const Table& table : check.tables) {
      facts.declare(table);
    }
  }
  facts.declare(table_of<FixTrial>());
  return facts;
}

Facts schema_for(const RuleSet& rules)
{
  Facts facts = built_in_schema();
  for (const Table& table : rules.tables) {
    facts.declare(table);
  }
  return facts;
}

const RuleSet& built_in_rules()
{
  static const RuleSet rules = built_in_rules_for({});
  return rules;
}

} // namespace rocm_doctor
