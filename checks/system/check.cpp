#include "checks/checks.hpp"
#include "checks/context.hpp"
#include "rocm_doctor/facts/system.hpp"

namespace rocm_doctor {

Check system_check()
{
  return {.name = "system",
          .about = "The distribution, the container and the user",
          .scope = Scope::software,
          .tables = {table_of<System>()},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
