#include "checks/checks.hpp"
#include "checks/context.hpp"
#include "rocm_doctor/facts/gpu_views.hpp"

namespace rocm_doctor {

Check environment_check()
{
  return {.name = "environment",
          .about = "The ROCm variables, and the GPUs that they leave",
          .scope = Scope::software,
          .tables = {table_of<GpuView>()},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
