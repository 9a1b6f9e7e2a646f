#include "checks/checks.hpp"
#include "checks/context.hpp"
#include "rocm_doctor/facts/log_matches.hpp"

namespace rocm_doctor {

Check log_check()
{
  return {.name = "log",
          .about = "The failing program's output",
          .scope = Scope::software,
          .tables = {table_of<LogMatch>()},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) { return Outcome::done(); }};
}

} // namespace rocm_doctor
