#include "checks/checks.hpp"
#include "checks/context.hpp"

namespace rocm_doctor {

Check kernel_log_check()
{
  return {.name = "kernel_log",
          .about = "What the kernel has said about the GPUs in this boot",
          .scope = Scope::machine,
          .tables = {},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
