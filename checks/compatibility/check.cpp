#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check compatibility_check()
{
  return {.name = "compatibility",
          .about = "Whether the driver and the loaded runtime fit",
          .scope = Scope::machine,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
