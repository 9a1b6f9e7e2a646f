#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check firmware_check()
{
  return {.name = "firmware",
          .about = "The firmware that the driver has loaded",
          .scope = Scope::machine,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
