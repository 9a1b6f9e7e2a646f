#pragma once

#include "host/child_process.hpp"

namespace rocm_doctor {

// What a program prints on its standard output, if it ends with status 0 by the deadline and prints no
// more than `limit` bytes. Otherwise it is killed, and the error holds the end of its standard error.
Result<std::string> capture_output(ChildCommand command, std::size_t limit, const Deadline& deadline);

} // namespace rocm_doctor
