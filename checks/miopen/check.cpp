#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check miopen_check()
{
  return {.name = "miopen",
          .about = "The cache and user database of MIOpen",
          .scope = Scope::software,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
