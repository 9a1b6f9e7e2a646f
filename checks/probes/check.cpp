#include "checks/checks.hpp"
#include "checks/context.hpp"
#include "rocm_doctor/facts/device_opens.hpp"
#include "rocm_doctor/facts/probes.hpp"

namespace rocm_doctor {

Check probes_check()
{
  return {.name = "probes",
          .about = "Real work on each GPU, in a child process",
          .scope = Scope::probe,
          .tables = {table_of<DeviceOpen>(), table_of<ProbeStep>(), table_of<ProbedGpu>(),
                     table_of<ProbeReach>()},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
