#include "checks/checks.hpp"
#include "checks/context.hpp"
#include "rocm_doctor/facts/targets.hpp"

namespace rocm_doctor {

Check targets_check()
{
  return {.name = "targets",
          .about = "What there is to examine",
          .scope = Scope::software,
          .tables = {table_of<Target>(), table_of<EntryPoint>()},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
