#pragma once

#include "checks/code/processes.hpp"
#include "host/subject.hpp"

namespace rocm_doctor {

// The variable or the framework that sends a GPU's matrix products to the process's hipBLASLt. Linking
// it is not enough: rocBLAS and PyTorch do so on GPUs that it was never built for.
std::optional<std::string> why_hipblaslt_is_used(const LoadedProcess& process, const Environment& environment,
                                                 std::string_view gfx);

} // namespace rocm_doctor
