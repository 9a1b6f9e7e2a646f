#include "sim/machine/messages.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace rocm_doctor::sim {
namespace {

int trace_descriptor()
{
  static const char* const path = std::getenv("ROCM_SIM_TRACE");
  static const int descriptor =
      path == nullptr ? -1 : open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  return descriptor;
}

} // namespace

void stop(const std::string& reason)
{
  trace(reason);
  dprintf(STDERR_FILENO, "rocm-sim: %s\n", reason.c_str());
  _exit(stopped_status);
}

void trace(const std::string& line)
{
  if (trace_descriptor() >= 0) {
    dprintf(trace_descriptor(), "%s\n", line.c_str());
  }
}

} // namespace rocm_doctor::sim
