#include "diagnosis/catalog.hpp"

#include "checks/checks.hpp"
#include "rocm_doctor/embedded.hpp"
#include "rocm_doctor/facts/fix_trials.hpp"
#include "rocm_doctor/facts/options.hpp"
#include "rules/validation.hpp"

namespace rocm_doctor {
namespace {

RuleSet read_built_in_rules()
{
  RuleSet rules;
  for (const Check& check : all_checks()) {
    const std::string folder = "checks/" + check.name + "/";
    for (const EmbeddedFile& file : knowledge_files()) {
      if (file.name.starts_with(folder) &&
          (file.name.ends_with("/rules.toml") || file.name.ends_with(".rules.toml"))) {
        read_rule_file(rules, {.file = std::string(file.name), .check = check.name}, file.bytes);
      }
    }
  }
  validate(rules, built_in_schema());
  return rules;
}

} // namespace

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
  static const RuleSet rules = read_built_in_rules();
  return rules;
}

} // namespace rocm_doctor
