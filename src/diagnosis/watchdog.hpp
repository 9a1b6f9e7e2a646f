#pragma once

#include "rocm_doctor/deadline.hpp"

#include <functional>

namespace rocm_doctor {

// Runs `work` on a thread of its own, and gives up on it at the deadline: a read from a dead network
// file system cannot be interrupted. Returns whether it finished; its exceptions are thrown here.
// Abandoned work may go on, so it must own all that it uses.
bool finishes_by(Deadline deadline, std::function<void()> work);

// If so, the process must end without running destructors that the work may still need.
bool has_abandoned_work();

} // namespace rocm_doctor
