#pragma once

// What this build knows: its tables and its rules.

#include "rocm_doctor/facts.hpp"
#include "rules/rule.hpp"

namespace rocm_doctor {

// Every built-in table, empty and not filled.
Facts built_in_schema();

// With the tables that these rules declare for plug-ins.
Facts schema_for(const RuleSet& rules);

// Validated, in the order of the checks.
const RuleSet& built_in_rules();

} // namespace rocm_doctor
