#pragma once

// Whatever happens to a command, it ends in time, with a status and at most one line of complaint.

#include "cli/command.hpp"

#include <functional>

namespace rocm_doctor {

// The status that `work` returns, or the one that fits its exception.
int status_after(const std::function<int()>& work);

// The same for work that examines the machine, and so may hang: it is held to the run's deadline.
int status_in_time(const std::function<int()>& work);

// Reads the config files and runs the command; in time, if it takes --timeout.
int run_configured(const Command& command, const Arguments& arguments);

} // namespace rocm_doctor
