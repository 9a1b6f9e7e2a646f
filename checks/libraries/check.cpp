#include "checks/checks.hpp"
#include "checks/context.hpp"
#include "rocm_doctor/facts/libraries.hpp"

namespace rocm_doctor {

Check libraries_check()
{
  return {.name = "libraries",
          .about = "What ld.so would load, and whether it fits together",
          .scope = Scope::software,
          .tables = {table_of<Library>(), table_of<LoadSet>(), table_of<Load>()},
          .collect = [](const Context& /*context*/, Facts& /*facts*/) {
            return Outcome::not_applicable("not built yet");
          }};
}

} // namespace rocm_doctor
