#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check python_check()
{
  return {.name = "python",
          .about = "PyTorch and the packages that sit on it",
          .scope = Scope::software,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
