#pragma once

#include <future>

namespace rocm_doctor {

// Starts `work` on another thread. Where none can be had, as under an old container's seccomp filter, it
// runs when its result is asked for. std::async alone falls back only when threads have run out.
template <class Work>
auto in_background(const Work& work)
{
  try {
    return std::async(std::launch::async, work);
  } catch (const std::system_error&) {
    return std::async(std::launch::deferred, work);
  }
}

} // namespace rocm_doctor
