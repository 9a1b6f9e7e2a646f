#pragma once

#include "support/simulated.hpp"

#include <string_view>

namespace rocm_doctor {

// The file with the doctor's kernels for a target, or without one, the folder of them all.
std::string gemm_code_path(const std::string& target = "");

// Runs tests/sim/clients/hsa_client.cpp. Its output and its errors are both in `out`.
std::optional<CommandResult> run_client(const Simulation& simulation,
                                        const std::string& code_folder = gemm_code_path());

// The same on a gfx1030, with a kernel of this body in place of the doctor's. It may use
// `GemmArguments arguments`, and `lane` within its workgroup.
std::optional<CommandResult> run_client_with_kernel(std::string_view body,
                                                    std::vector<std::string> environment = {});

// The setting under which the client runs on conda's ROCr 6.3.3.
std::optional<std::string> newer_runtime();

} // namespace rocm_doctor
