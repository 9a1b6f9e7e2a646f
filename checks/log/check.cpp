#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check log_check()
{
  return {.name = "log",
          .about = "The failing program's output",
          .scope = Scope::software,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
