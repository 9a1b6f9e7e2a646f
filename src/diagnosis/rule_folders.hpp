#pragma once

#include "rules/rule.hpp"

namespace rocm_doctor {

// The built-in rules, and those of the *.toml files in these folders. A file that is wrong, or that root
// must not trust, is left out whole and named in `refused`; the others still count.
RuleSet with_rule_folders(const std::vector<std::string>& folders);

} // namespace rocm_doctor
