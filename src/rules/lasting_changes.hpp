#pragma once

#include "rules/database.hpp"
#include "rules/placeholders.hpp"

namespace rocm_doctor {

// Puts the commands that make these changes in front of the fix's own. For a shell they are `export` and
// `unset`, and the fix names the line that would set the old value again. For a service they are a drop-in.
void add_lasting_changes(Fix& fix, const std::vector<VariableChange>& changes, const Bindings& bindings,
                         const Facts& facts, Database& database);

} // namespace rocm_doctor
