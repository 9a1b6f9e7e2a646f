#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check access_check()
{
  return {.name = "access",
          .about = "Who may open the device nodes",
          .scope = Scope::machine,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
