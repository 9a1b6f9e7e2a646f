#include "sim/driver/render_node.hpp"

#include "sim/driver/clock.hpp"
#include "sim/driver/kfd.hpp"
#include "sim/machine/messages.hpp"
#include "sim/machine/words.hpp"

#include <libdrm/amdgpu_drm.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace rocm_doctor::sim {
namespace {

void describe_driver(drm_version& version)
{
  const auto give = [](std::string_view text, char* buffer, auto& length) {
    text.copy(buffer, length);
    length = text.size();
  };
  version.version_major = 3;
  version.version_minor = 57;
  version.version_patchlevel = 0;
  give("amdgpu", version.name, version.name_len);
  give("0", version.date, version.date_len);
  give("simulated AMD GPU", version.desc, version.desc_len);
}

drm_amdgpu_info_device describe_device(const Gpu& gpu)
{
  // AMDGPU_FAMILY_* of the discrete cards of gfx7 to gfx12. HIP crashes without one.
  constexpr std::array<uint32_t, 6> families{120, 130, 141, 143, 145, 152};
  drm_amdgpu_info_device device{};
  device.device_id = gpu.device_id;
  device.family = families.at(gpu.target.major - 7);
  device.num_shader_engines = 1;
  device.num_shader_arrays_per_engine = 1;
  device.cu_active_number = gpu.compute_units;
  device.gpu_counter_freq = ticks_per_second / 1000;
  device.max_engine_clock = uint64_t{gpu.megahertz} * 1000;
  device.virtual_address_offset = 0x200000;
  device.virtual_address_max = uint64_t{1} << 47;
  device.virtual_address_alignment = page_bytes;
  device.wave_front_size = gpu.target.major >= 10 ? 32 : 64;
  return device;
}

drm_amdgpu_heap_info describe_heap(const Gpu& gpu, const std::string& name)
{
  const uint64_t total = device_attribute(gpu, "mem_info_" + name + "_total").value_or(0);
  return {.total_heap_size = total,
          .usable_heap_size = total,
          .heap_usage = device_attribute(gpu, "mem_info_" + name + "_used").value_or(0),
          .max_allocation = total / 4 * 3};
}

// As on hardware, a block that the GPU lacks has version 0, and an unknown one is an error.
std::optional<drm_amdgpu_info_firmware> describe_firmware(const Gpu& gpu, const drm_amdgpu_query_fw& query)
{
  constexpr auto blocks = std::to_array<std::pair<uint32_t, const char*>>({{0x01, "vce"},
                                                                           {0x02, "uvd"},
                                                                           {0x03, "mc"},
                                                                           {0x04, "me"},
                                                                           {0x05, "pfp"},
                                                                           {0x06, "ce"},
                                                                           {0x07, "rlc"},
                                                                           {0x08, "mec"},
                                                                           {0x0a, "smc"},
                                                                           {0x0b, "sdma"},
                                                                           {0x0c, "sos"},
                                                                           {0x0d, "asd"},
                                                                           {0x0e, "vcn"},
                                                                           {0x19, "mes_kiq"},
                                                                           {0x1a, "mes"},
                                                                           {0x1b, "imu"}});
  for (const auto& [type, name] : blocks) {
    if (type == query.fw_type && query.index <= 1) {
      const std::string file =
          std::string("fw_version/") + name + (query.index == 1 ? "2" : "") + "_fw_version";
      return drm_amdgpu_info_firmware{.ver = static_cast<uint32_t>(device_attribute(gpu, file).value_or(0))};
    }
  }
  return std::nullopt;
}

template <typename T>
int answer_query(const drm_amdgpu_info& query, const T& answer)
{
  std::memcpy(user_pointer<void>(query.return_pointer), &answer,
              std::min<size_t>(query.return_size, sizeof(T)));
  return 0;
}

int serve_query(const Gpu& gpu, const drm_amdgpu_info& query)
{
  switch (query.query) {
  case AMDGPU_INFO_ACCEL_WORKING:
    return answer_query(query, uint32_t{1});
  case AMDGPU_INFO_READ_MMR_REG: // only graphics configuration is read this way
    return answer_query(query, std::array<uint32_t, 128>{});
  case AMDGPU_INFO_DEV_INFO:
    return answer_query(query, describe_device(gpu));
  case AMDGPU_INFO_MEMORY:
    return answer_query(query, drm_amdgpu_memory_info{.vram = describe_heap(gpu, "vram"),
                                                      .cpu_accessible_vram = describe_heap(gpu, "vis_vram"),
                                                      .gtt = describe_heap(gpu, "gtt")});
  case AMDGPU_INFO_VRAM_GTT:
    return answer_query(query, drm_amdgpu_info_vram_gtt{describe_heap(gpu, "vram").total_heap_size,
                                                        describe_heap(gpu, "vis_vram").total_heap_size,
                                                        describe_heap(gpu, "gtt").total_heap_size});
  case AMDGPU_INFO_VRAM_USAGE:
    return answer_query(query, describe_heap(gpu, "vram").heap_usage);
  case AMDGPU_INFO_FW_VERSION: {
    const auto firmware = describe_firmware(gpu, query.query_fw);
    return firmware ? answer_query(query, *firmware) : EINVAL;
  }
  default:
    trace("refused amdgpu query " + hexadecimal(query.query));
    return EINVAL;
  }
}

} // namespace

int control_render_node(const Gpu& gpu, unsigned number, void* arguments)
{
  switch (number) {
  case _IOC_NR(DRM_IOCTL_VERSION):
    describe_driver(*static_cast<drm_version*>(arguments));
    return 0;
  case _IOC_NR(DRM_IOCTL_AMDGPU_INFO):
    return serve_query(gpu, *static_cast<const drm_amdgpu_info*>(arguments));
  default:
    trace("refused DRM request " + hexadecimal(number));
    return EINVAL;
  }
}

} // namespace rocm_doctor::sim
