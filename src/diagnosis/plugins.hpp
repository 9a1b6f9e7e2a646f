#pragma once

#include "diagnosis/examination.hpp"

namespace rocm_doctor {

// Runs each plug-in executable, and adds the tables that it prints. Each has its own check record, so
// one that is broken, slow or noisy is reported and spoils nothing else.
void run_plugins(const Request& request, const Context& context, const RuleSet& rules,
                 Examination& examination);

} // namespace rocm_doctor
