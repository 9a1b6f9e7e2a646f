#pragma once

#include <string>
#include <string_view>

namespace rocm_doctor {

// The value of a line "Key:<tab>value" of /proc/PID/status, but not of the first. Empty if there is none.
std::string status_field(std::string_view status, const std::string& key);

} // namespace rocm_doctor
