// What the simulator's driver takes from a glibc newer than 2.28. With these its objects can be linked
// against the old one, and need not be compiled again.

#include <cstdint>
#include <ctime>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" {

char __libc_single_threaded = 0;

pid_t gettid()
{
  return static_cast<pid_t>(syscall(SYS_gettid));
}

pid_t _Fork()
{
  return static_cast<pid_t>(syscall(SYS_fork));
}

int close_range(unsigned first, unsigned last, int flags)
{
  constexpr long close_range_number = 436;
  return static_cast<int>(syscall(close_range_number, first, last, flags));
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* until)
{
  constexpr std::int64_t second = 1'000'000'000;
  timespec now{};
  timespec wall{};
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &wall);
  const std::int64_t end =
      (wall.tv_sec + until->tv_sec - now.tv_sec) * second + wall.tv_nsec + until->tv_nsec - now.tv_nsec;
  const timespec wall_end{.tv_sec = end / second, .tv_nsec = end % second};
  return pthread_cond_timedwait(condition, mutex, &wall_end);
}

} // extern "C"
