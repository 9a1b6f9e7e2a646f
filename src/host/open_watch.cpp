#include "host/open_watch.hpp"

#include <poll.h>
#include <sys/inotify.h>

namespace rocm_doctor {

OpenWatch::OpenWatch(const std::vector<std::string>& paths) : events_(::inotify_init1(IN_CLOEXEC))
{
  for (const std::string& path : paths) {
    ::inotify_add_watch(events_.get(), path.c_str(), IN_OPEN | IN_ONESHOT);
  }
}

bool OpenWatch::saw_an_open() const
{
  pollfd events{.fd = events_.get(), .events = POLLIN};
  return ::poll(&events, 1, 0) > 0;
}

} // namespace rocm_doctor
