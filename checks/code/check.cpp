#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check code_check()
{
  return {.name = "code",
          .about = "Whether the loaded libraries have code for the GPUs",
          .scope = Scope::software,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
