#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check compiler_check()
{
  return {.name = "compiler",
          .about = "What clang needs to compile HIP",
          .scope = Scope::software,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
