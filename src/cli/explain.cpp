#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "diagnosis/catalog.hpp"
#include "report/json_report.hpp"
#include "report/text_report.hpp"
#include "rocm_doctor/text.hpp"
#include "rules/manual.hpp"

namespace rocm_doctor {
namespace {

int explain_rule(const Rule& rule, const Arguments& arguments)
{
  if (arguments.has("json")) {
    print(render_json({.findings = {outline_of(rule)}}));
    return exit_healthy;
  }
  Screen screen(style_of(Stream::output));
  show_finding(screen, outline_of(rule));
  if (!rule.explains.empty()) {
    screen.paragraph("It accounts for: " + join(rule.explains, ", "), 2);
  }
  for (const std::string& source : rule.sources) {
    screen.tab(2).put("See " + source, Tone::faint).end_line();
  }
  print(screen.text());
  return exit_healthy;
}

int explain(const Arguments& arguments)
{
  const Rule* rule = built_in_rules().find(arguments.words.front());
  if (rule == nullptr) {
    throw BadInput("there is no rule '" + arguments.words.front() + "'; `rocm-doctor rules` lists them");
  }
  return explain_rule(*rule, arguments);
}

} // namespace

Command explain_command()
{
  return {.name = "explain",
          .about = "Say what a rule means",
          .words = "ID",
          .about_words = "A rule's id",
          .min_words = 1,
          .max_words = 1,
          .flags = {{.name = "json", .about = "Print the answer in the shape of a report"}},
          .run = explain};
}

} // namespace rocm_doctor
