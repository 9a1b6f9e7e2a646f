#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check opencl_check()
{
  return {.name = "opencl",
          .about = "The OpenCL vendor files",
          .scope = Scope::software,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
