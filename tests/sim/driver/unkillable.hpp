// A process that is stuck in the kernel ("D state") ignores SIGKILL, keeps its descriptors open and
// cannot be reaped. A traced process that is held on its way out does all three.
#pragma once

namespace rocm_doctor::sim {

// The process can die once its parent has ended, or after two minutes.
[[noreturn]] void block_beyond_kill();

} // namespace rocm_doctor::sim
