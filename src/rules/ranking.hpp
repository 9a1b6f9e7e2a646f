#pragma once

#include "rules/rule.hpp"

namespace rocm_doctor {

struct Candidate {
  const Rule* rule = nullptr;
  Finding finding;
  bool accounts_for_log = false;
};

// Folds symptoms under their causes, and orders the causes: those that account for the log first, then
// by severity, then from the bottom of the stack up. Ignored findings come last, and explain nothing.
std::vector<Finding> rank(std::vector<Candidate> candidates);

// What rules see as `findings`.
Table findings_table(const std::vector<Candidate>& candidates);

} // namespace rocm_doctor
