// The kernel's interface to ROCr. Debian 12's header stops at version 1.11; we add what we answer
// beyond it.
#pragma once

#include <linux/kfd_ioctl.h>

#include <cstdint>

namespace rocm_doctor::sim {

constexpr uint32_t kfd_minor_version = 17;
constexpr unsigned runtime_enable_request = 0x25;
constexpr uint64_t page_bytes = 4096;

// Ioctls pass the caller's pointers as numbers.
template <typename T>
T* user_pointer(uint64_t address)
{
  return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr)
}

} // namespace rocm_doctor::sim
