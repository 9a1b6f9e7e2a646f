#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check tensile_check()
{
  return {.name = "tensile",
          .about = "The kernel data of rocBLAS and hipBLASLt",
          .scope = Scope::software,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
