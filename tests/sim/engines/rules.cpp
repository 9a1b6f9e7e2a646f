#include "sim/engines/rules.hpp"

#include "sim/machine/messages.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <unwind.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace rocm_doctor::sim {
namespace {

constexpr uint64_t most_vram_bytes = uint64_t{256} << 20;
constexpr std::chrono::milliseconds longest_kernel(100);
constexpr uint32_t most_local_bytes = 64 << 10;

bool rules_are_on()
{
  const char* setting = std::getenv("ROCM_SIM_RULES");
  return setting == nullptr || std::string_view(setting) != "off";
}

void require(bool is_kept, const char* rule)
{
  if (!is_kept) {
    stop(std::string("broken rule: ") + rule);
  }
}

bool hip_is_on_the_stack()
{
  bool found = false;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* result) {
        Dl_info place{};
        if (dladdr(user_pointer<void>(_Unwind_GetIP(frame)), &place) != 0 &&
            std::strstr(place.dli_fname, "libamdhip64") != nullptr) {
          *static_cast<bool*>(result) = true;
        }
        return _URC_NO_REASON;
      },
      &found);
  return found;
}

void check_header(uint16_t header)
{
  require((header >> HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE & 3) == HSA_FENCE_SCOPE_SYSTEM &&
              (header >> HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE & 3) == HSA_FENCE_SCOPE_SYSTEM,
          "a dispatch acquires and releases at system scope");
  require((header >> HSA_PACKET_HEADER_BARRIER & 1) != 0, "a dispatch has the barrier bit");
}

void check_shape(const Packet& packet)
{
  const Extent lanes{packet.grid_size_x, packet.grid_size_y, packet.grid_size_z};
  const Extent workgroup{packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z};
  for (unsigned axis = 0; axis < 3; ++axis) {
    require(axis < (packet.setup & 3U) || (lanes[axis] == 1 && workgroup[axis] == 1),
            "dimensions that the packet does not declare are 1");
    require(lanes[axis] != 0 && lanes[axis] % workgroup[axis] == 0,
            "the grid counts lanes, and holds whole workgroups");
  }
}

void check_segments(const Packet& packet, const KernelDescriptor& kernel)
{
  require(packet.group_segment_size >= kernel.group_segment_size &&
              packet.group_segment_size <= most_local_bytes,
          "the packet asks for the LDS that the kernel's symbol names");
  require(packet.private_segment_size == 0 && kernel.private_segment_size == 0,
          "a kernel uses no scratch memory");
}

// A code object is loaded with its ELF header and notes, which come before its descriptors.
bool has_hidden_arguments(const Allocation& code, uint64_t descriptor)
{
  const std::string_view before(reinterpret_cast<const char*>(code.bytes.get()), descriptor - code.address);
  const size_t header = before.rfind("\177ELF");
  require(header != std::string_view::npos, "a kernel comes from a loaded code object");
  return before.find("hidden_", header) != std::string_view::npos;
}

bool leaves_no_core_file()
{
  rlimit limit{};
  return getrlimit(RLIMIT_CORE, &limit) == 0 && limit.rlim_cur == 0;
}

} // namespace

bool caller_is_held_to_rules()
{
  return rules_are_on() && !hip_is_on_the_stack();
}

void check_vram_in_use(uint64_t bytes)
{
  require(bytes < most_vram_bytes || !caller_is_held_to_rules(), "a probe uses under 256 MiB of VRAM");
}

void check_queue_may_be_destroyed(bool is_hung)
{
  require(!is_hung, "after a timeout all clean-up is skipped, since it can block for ever");
}

void check_doorbell(const RingState& ring)
{
  require(ring.rung < ring.reserved, "the doorbell gets the packet's index, not the next one");
  require(ring.rung - ring.read < ring.slots, "a packet waits for room in the ring");
}

void check_header_came_last(const Packet& first_sight, const Packet& packet)
{
  require(std::memcmp(&first_sight, &packet, sizeof packet) == 0, "the header is written last");
}

DispatchRules::DispatchRules(const Queue& queue, const Packet& packet, const KernelDescriptor& kernel)
{
  check_header(packet.header);
  check_shape(packet);
  check_segments(packet, kernel);
  require(!has_hidden_arguments(queue.memory.find(queue.gpu, packet.kernel_object, sizeof kernel),
                                packet.kernel_object),
          "a kernel has no hidden arguments, since ROCr fills in none");
  require(leaves_no_core_file(), "RLIMIT_CORE is 0, or a fault writes a GPU core file");

  const auto address = reinterpret_cast<uint64_t>(packet.kernarg_address);
  require(address % 16 == 0, "arguments are aligned to 16 bytes");
  argument_memory_ = queue.memory.find(queue.gpu, address, kernel.kernarg_size);
  require(!argument_memory_.is_vram() && argument_memory_.has(KFD_IOC_ALLOC_MEM_FLAGS_UNCACHED),
          "arguments come from the host's kernarg pool");
  arguments_ = {argument_memory_.bytes.get() + (address - argument_memory_.address), kernel.kernarg_size};
  arguments_at_start_.assign(arguments_.begin(), arguments_.end());
}

void DispatchRules::check_run(const View& view, const GridResult& result, Ticks duration) const
{
  require(duration < longest_kernel, "a kernel takes under 100 ms, since the GPU may drive a display");
  require(std::ranges::equal(arguments_, arguments_at_start_), "arguments stay as they are until completion");
  require(!result.overran_local_memory, "a kernel stays within its LDS");
  for (const Allocation& allocation : view.data_allocations()) {
    require(allocation.is_vram() && !allocation.has(KFD_IOC_ALLOC_MEM_FLAGS_COHERENT),
            "a kernel's data is in coarse-grained VRAM");
  }
}

} // namespace rocm_doctor::sim
