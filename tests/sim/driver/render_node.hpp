// The kernel's side of /dev/dri/renderD*: enough for the real libdrm_amdgpu to start and to answer
// queries about the device, its memory and its firmware.
#pragma once

#include "sim/driver/gpu.hpp"

namespace rocm_doctor::sim {

// Returns an errno, or 0.
int control_render_node(const Gpu& gpu, unsigned number, void* arguments);

} // namespace rocm_doctor::sim
