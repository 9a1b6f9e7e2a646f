#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check coverage_check()
{
  return {.name = "coverage",
          .about = "Which targets everything loaded supports, and so whether an override helps",
          .scope = Scope::software,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
