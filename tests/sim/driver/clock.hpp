// The GPU's timestamp counter. It follows the host's clock, but how long work takes is scripted: it
// depends on the work alone, never on how fast the interpreter ran.
#pragma once

#include <chrono>
#include <cstdint>

namespace rocm_doctor::sim {

constexpr int64_t ticks_per_second = 100'000'000;
using Ticks = std::chrono::duration<uint64_t, std::ratio<1, ticks_per_second>>;

inline Ticks gpu_time()
{
  return std::chrono::duration_cast<Ticks>(std::chrono::steady_clock::now().time_since_epoch());
}

} // namespace rocm_doctor::sim
