#pragma once

#include "host/host.hpp"

namespace rocm_doctor {

// The live kernel's ring buffer, a message a line, oldest first. Reading takes nothing out of it. Most
// distributions let only root read it.
Result<std::string> read_kernel_ring(const Host& host);

// The text of one record of /dev/kmsg: "priority,sequence,microseconds,flags;text\n" and lines of
// context. Nothing for a record that a program wrote there.
std::optional<std::string_view> kernel_text_of_record(std::string_view record);

} // namespace rocm_doctor
