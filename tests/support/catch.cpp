#define CATCH_CONFIG_MAIN
#include "support/catch.hpp"

#include <fmt/core.h>

namespace rocm_doctor {

void skip(std::string_view why)
{
  fmt::print("SKIP {}: {}\n", Catch::getResultCapture().getCurrentTestName(), why);
}

} // namespace rocm_doctor
