// KFD's events: how a GPU wakes a waiting thread, and how faults and resets reach ROCr.
#pragma once

#include "sim/driver/gpu.hpp"
#include "sim/driver/kfd.hpp"
#include "sim/isa/address_space.hpp"

#include <condition_variable>
#include <map>
#include <mutex>

namespace rocm_doctor::sim {

class Events {
public:
  void create(kfd_ioctl_create_event_args& arguments);
  void destroy(uint32_t id);
  void set(uint32_t id);
  void reset(uint32_t id);
  void wait(kfd_ioctl_wait_events_args& arguments);

  void report_memory_fault(const Gpu& gpu, const MemoryFault& fault);
  // ROCr listens for this from 6.0 on.
  void report_reset(const Gpu& gpu);

private:
  struct Event {
    uint32_t type = 0;
    bool resets_itself = false;
    bool is_set = false;
    // Counts the times that it was set, so that a waiter can tell that it missed one.
    uint64_t age = 1;
    kfd_event_data details{};
  };

  void set_all_of_type(uint32_t type, const kfd_event_data& details);
  [[nodiscard]] bool has_happened(const kfd_event_data& awaited) const;
  void deliver(kfd_event_data& awaited);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<uint32_t, Event> events_;
};

} // namespace rocm_doctor::sim
