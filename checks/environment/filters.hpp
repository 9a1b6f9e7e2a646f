#pragma once

#include "checks/environment/views.hpp"

namespace rocm_doctor {

// Positions in the list of GPUs, in the order in which one layer numbers them.
using Lineup = std::vector<std::size_t>;

// What that layer's variable leaves of the offered GPUs. Each adds its rows to the view's filters, and
// marks the GPUs that it hides.
Lineup filter_as_rocr(const std::vector<Gpu>& gpus, const Lineup& offered, const Environment& environment,
                      ProcessView& view);
Lineup filter_as_hip(const std::vector<Gpu>& gpus, const Lineup& offered, const Environment& environment,
                     ProcessView& view);

} // namespace rocm_doctor
