#pragma once

#include "rocm_doctor/facts.hpp"
#include "rules/rule.hpp"

namespace rocm_doctor {

// Holds every new rule against the tables of `schema`, and notes what each one reads and returns.
// Throws BadInput, naming the file and the rule, for an unknown table, column, placeholder or id.
void validate(RuleSet& rules, const Facts& schema);

} // namespace rocm_doctor
