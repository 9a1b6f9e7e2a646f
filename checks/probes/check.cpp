#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check probes_check()
{
  return {.name = "probes",
          .about = "Real work on each GPU, in a child process",
          .scope = Scope::probe,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
