#pragma once

#include <string>
#include <vector>

namespace rocm_doctor {

// Inputs that the reader accepts, the small ones first.
std::vector<std::string> seeds_for(std::string_view reader);

} // namespace rocm_doctor
