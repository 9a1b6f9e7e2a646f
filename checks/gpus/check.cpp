#include "checks/checks.hpp"
#include "checks/context.hpp"
#include "rocm_doctor/facts/gpus.hpp"

namespace rocm_doctor {

Check gpus_check()
{
  return {.name = "gpus",
          .about = "The cards and their topology",
          .scope = Scope::software,
          .tables = {table_of<Gpu>()},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
