#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "diagnosis/watchdog.hpp"
#include "host/streams.hpp"
#include "rocm_doctor/text.hpp"

#include <cstdlib>

namespace rocm_doctor {
namespace {

int complain(const std::string& message, ExitStatus status)
{
  end_progress_line();
  write_standard_error("rocm-doctor: " + printable(message) + "\n");
  return status;
}

int run_and_complain(std::vector<std::string> arguments)
{
  try {
    return run_command_line(std::move(arguments));
  } catch (const BadInput& error) {
    return complain(error.what(), exit_wrong_call);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", exit_unknown);
  } catch (const std::exception& error) {
    return complain(std::string("a fault in the doctor itself: ") + error.what(), exit_unknown);
  }
}

} // namespace
} // namespace rocm_doctor

int main(int count, char** arguments)
{
  rocm_doctor::prepare_streams();
  const int status = rocm_doctor::run_and_complain({arguments + (count > 0 ? 1 : 0), arguments + count});
  if (rocm_doctor::has_abandoned_work()) {
    std::_Exit(status);
  }
  return status;
}
