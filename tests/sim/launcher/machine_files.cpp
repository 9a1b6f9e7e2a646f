#include "sim/launcher/machine_files.hpp"

#include "sim/machine/words.hpp"

#include <filesystem>
#include <fstream>

namespace rocm_doctor::sim {
namespace {

using Properties = std::vector<std::pair<const char*, uint64_t>>;

constexpr uint64_t vram_bytes = uint64_t{8} << 30;

void put(const std::filesystem::path& path, const std::string& text)
{
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text << "\n";
}

void put_properties(const std::filesystem::path& folder, const Properties& properties)
{
  std::string text;
  for (const auto& [name, value] : properties) {
    text += (text.empty() ? "" : "\n") + std::string(name) + " " + std::to_string(value);
  }
  put(folder / "properties", text);
}

void put_link(const std::filesystem::path& node, size_t number, size_t from, size_t to)
{
  const bool is_peer = from != 0 && to != 0;
  put_properties(node / "io_links" / std::to_string(number), {{"type", is_peer ? 11 : 2},
                                                              {"node_from", from},
                                                              {"node_to", to},
                                                              {"weight", is_peer ? 15 : 20},
                                                              {"max_bandwidth", 32000},
                                                              {"flags", 1}});
}

void put_gpu(const std::filesystem::path& root, const std::filesystem::path& node, const Request& request,
             size_t index)
{
  const Target& target = request.gpus[index];
  const uint64_t simds = target.major >= 10 ? 2 : 4;
  const bool is_small = affects(request.faults, FaultKind::small_bar, index);
  put(node / "gpu_id", std::to_string(4242 + index));
  put(node / "name", "simulated");
  put_properties(node,
                 {{"cpu_cores_count", 0},
                  {"simd_count", 4 * simds},
                  {"mem_banks_count", 1},
                  {"caches_count", 1},
                  {"io_links_count", request.gpus.size()},
                  {"p2p_links_count", 0},
                  {"simd_id_base", 2147487744},
                  {"max_waves_per_simd", 8},
                  {"lds_size_in_kb", 64},
                  {"wave_front_size", 16 * simds},
                  {"array_count", 1},
                  {"simd_arrays_per_engine", 1},
                  {"cu_per_simd_array", 4},
                  {"simd_per_cu", simds},
                  {"max_slots_scratch_cu", 32},
                  {"gfx_target_version", (target.major * 10000) + (target.minor * 100) + target.stepping},
                  {"vendor_id", 4098},
                  {"device_id", 65535},
                  {"location_id", (3 + index) << 8},
                  {"domain", 0},
                  {"drm_render_minor", 128 + index},
                  {"hive_id", request.gpus.size() > 1 ? 77 : 0},
                  {"num_sdma_engines", 2},
                  {"num_sdma_xgmi_engines", request.gpus.size() > 1 ? 3 : 0},
                  {"num_sdma_queues_per_engine", 8},
                  {"num_cp_queues", 8},
                  {"max_engine_clk_fcompute", 50},
                  {"fw_version", 1000},
                  {"capability", 0x280 | std::min(target.major - 7, 2U) << 12},
                  {"sdma_fw_version", 100},
                  {"unique_id", 1234 + index},
                  {"num_xcc", 1},
                  {"max_engine_clk_ccompute", 3000}});
  put_properties(node / "mem_banks/0", {{"heap_type", is_small ? 2 : 1},
                                        {"size_in_bytes", vram_bytes},
                                        {"flags", 0},
                                        {"width", 256},
                                        {"mem_clk_max", 1000}});
  put_properties(
      node / "caches/0",
      {{"processor_id_low", 2147487744}, {"level", 1}, {"size", 16}, {"cache_line_size", 64}, {"type", 9}});
  for (size_t other = 0; other < request.gpus.size(); ++other) {
    put_link(node, other, index + 1, other < index + 1 ? other : other + 1);
  }
  const std::string render_node = "renderD" + std::to_string(128 + index);
  put(root / "dev/dri" / render_node, "");
  put(root / "sys/class/drm" / render_node / "device/mem_info_vram_total", std::to_string(vram_bytes));
}

} // namespace

std::string write_machine(const Request& request, const std::string& folder)
{
  const std::filesystem::path root = folder + "/machine";
  const auto topology = root / "sys/devices/virtual/kfd/kfd/topology";
  put(root / "proc/modules", "amdgpu 1 0 - Live 0x0");
  put(root / "sys/module/amdgpu/initstate", "live");
  put(root.string() + marker_path, request.fault_list);
  put(root / "dev/kfd", "");
  put(root.string() + tool_folder + "/lsmod", "#!/bin/sh\necho amdgpu");
  std::filesystem::permissions(root.string() + tool_folder + "/lsmod", std::filesystem::perms::all);
  put(topology / "generation_id", "1");
  put(topology / "system_properties", "platform_oem 0\nplatform_id 0\nplatform_rev 0");
  std::filesystem::create_directories(root / "sys/class/kfd");
  std::filesystem::create_symlink("../../devices/virtual/kfd/kfd", root / "sys/class/kfd/kfd");
  put(topology / "nodes/0/gpu_id", "0");
  put_properties(topology / "nodes/0/mem_banks/0", {{"heap_type", 0}, {"size_in_bytes", 2 * vram_bytes}});
  size_t links = 0;
  for (size_t index = 0; index < request.gpus.size(); ++index) {
    put_gpu(root, topology / "nodes" / std::to_string(index + 1), request, index);
    if (!affects(request.faults, FaultKind::small_bar, index)) {
      put_link(topology / "nodes/0", links++, 0, index + 1);
    }
  }
  put_properties(
      topology / "nodes/0",
      {{"cpu_cores_count", 1}, {"simd_count", 0}, {"mem_banks_count", 1}, {"io_links_count", links}});
  for (const Fault& fault : request.faults) {
    if (fault.kind == FaultKind::denied_node) {
      const std::string node = fault.gpu ? "dri/renderD" + std::to_string(128 + *fault.gpu) : "kfd";
      std::filesystem::permissions(root / "dev" / node, std::filesystem::perms::none);
    }
  }
  return root;
}

} // namespace rocm_doctor::sim
