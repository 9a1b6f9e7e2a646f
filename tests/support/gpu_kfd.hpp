#pragma once

// The KFD half of `add_gpu`.

#include "support/gpu.hpp"

namespace rocm_doctor {

// 110000 for gfx1100.
int target_version_of(const GpuSpec& spec);
bool is_apu(const GpuSpec& spec);
// How many entries of the folder have a name that starts so.
int count_entries(const Tree& tree, const std::string& folder, std::string_view prefix = "");

void add_kfd_cpu(const Tree& tree);
// Adds one partition's node, linked to the CPU and to its peers, and returns its number.
int add_kfd_gpu(const Tree& tree, const GpuSpec& spec, int location, int render_minor);
std::string kfd_node_folder(int node);
int kfd_gpu_id(int node);

} // namespace rocm_doctor
