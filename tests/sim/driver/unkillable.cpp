#include "sim/driver/unkillable.hpp"

#include "sim/machine/messages.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

namespace rocm_doctor::sim {
namespace {

constexpr int longest_hold_milliseconds = 120'000;

// Runs in a fork of a threaded process, so it makes only system calls.
[[noreturn]] void hold_thread(pid_t thread, pid_t its_parent, int success_pipe)
{
  setsid(); // out of reach of a kill that is aimed at the group
  if (ptrace(PTRACE_SEIZE, thread, nullptr, PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL) == 0 &&
      write(success_pipe, "y", 1) == 1) {
    close_range(0, ~0U, 0);
    pollfd parent_end{.fd = static_cast<int>(syscall(SYS_pidfd_open, its_parent, 0)), .events = POLLIN};
    poll(&parent_end, 1, longest_hold_milliseconds);
  }
  _exit(0);
}

} // namespace

void block_beyond_kill()
{
  const pid_t thread = gettid();
  const pid_t parent = getppid();
  prctl(PR_SET_DUMPABLE, 1);
  prctl(PR_SET_PTRACER, getpid()); // under Yama, this admits our own descendants
  std::array<int, 2> ends{};
  if (pipe(ends.data()) == 0 && _Fork() == 0) {
    hold_thread(thread, parent, ends[1]);
  }
  close(ends[1]);
  char answer = 0;
  if (read(ends[0], &answer, 1) != 1) {
    stop("the fault 'unkillable' needs ptrace, which is forbidden here");
  }
  for (;;) {
    pause();
  }
}

} // namespace rocm_doctor::sim
