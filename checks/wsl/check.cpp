#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check wsl_check()
{
  return {.name = "wsl",
          .about = "The bridge to the Windows driver",
          .scope = Scope::machine,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
