#pragma once

#include "rules/database.hpp"
#include "rules/placeholders.hpp"

namespace rocm_doctor {

// The row's columns and those of `system`.
Bindings bindings_for(const std::vector<Evidence>& row, const Facts& facts, const RuleSet& rules);

// The query that answers a fix's `if`, given the row as its parameters.
std::string condition_query(std::string_view condition, const std::vector<std::string>& columns);

// The rule's fixes that apply to this row and this machine, those without root first.
std::vector<Fix> fixes_for(const Rule& rule, const std::vector<Evidence>& row, const Bindings& bindings,
                           const Facts& facts, Database& database);

// How `fix_trials` spells these changes.
std::string trial_key(const std::vector<VariableChange>& changes);

} // namespace rocm_doctor
