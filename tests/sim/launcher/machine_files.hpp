// The simulated machine's /sys, /dev and /proc, with the faults that show there.
#pragma once

#include "sim/launcher/request.hpp"

#include <string>

namespace rocm_doctor::sim {

// Debian's rocminfo runs lsmod, which fails on a kernel without modules. This folder has a stand-in.
constexpr const char* tool_folder = "/sys/rocm-sim";

// Writes a tree somewhere in `folder`, and returns its root. A node that is closed to the user has
// no permissions at all.
std::string write_machine(const Request& request, const std::string& folder);

} // namespace rocm_doctor::sim
