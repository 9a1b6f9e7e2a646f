#include "checks/checks.hpp"
#include "checks/context.hpp"
#include "logs/scanned_log.hpp"

namespace rocm_doctor {
namespace {

Outcome collect_log(const Context& context, Facts& facts)
{
  if (!context.log) {
    return Outcome::done();
  }
  for (const LogMatch& match : context.log->matches) {
    facts.add(match);
  }
  return context.log->outcome();
}

} // namespace

Check log_check()
{
  return {.name = "log",
          .about = "The failing program's output",
          .scope = Scope::software,
          .tables = {table_of<LogMatch>()},
          .collect = collect_log};
}

} // namespace rocm_doctor
