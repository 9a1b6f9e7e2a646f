#include "cli/guard.hpp"
#include "host/streams.hpp"
#include "host/watchdog.hpp"
#include "host/worker_process.hpp"

int main(int count, char** arguments)
{
  using namespace rocm_doctor;
  prepare_streams();
  const int status =
      status_after([&] { return run_command_line({arguments + (count > 0 ? 1 : 0), arguments + count}); });
  if (has_abandoned_work()) {
    leave_at_once(status);
  }
  return status;
}
