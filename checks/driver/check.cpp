#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check driver_check()
{
  return {.name = "driver",
          .about = "The kernel driver",
          .scope = Scope::machine,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
