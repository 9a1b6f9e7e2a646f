#include "cli/settings.hpp"
#include "cli/terminal.hpp"
#include "diagnosis/catalog.hpp"
#include "diagnosis/diagnose.hpp"
#include "host/streams.hpp"
#include "report/json_report.hpp"
#include "report/text_report.hpp"
#include "rules/database.hpp"

namespace rocm_doctor {
namespace {

template <class T>
T answer_or_complain(Result<T> answer)
{
  if (!answer) {
    throw BadInput("query: " + answer.error().detail +
                   " (`rocm-doctor schema --format markdown` lists the tables)");
  }
  return std::move(*answer);
}

int query(const Arguments& arguments)
{
  const std::string& sql = arguments.words.front();
  const QueryShape shape = answer_or_complain(Database(built_in_schema()).inspect(sql));
  Request request = request_from(arguments, built_in_rules());
  if (arguments.words.size() > 1) {
    request.options.target = arguments.words.back();
  }
  const Facts facts = diagnose(context_for(request), request, built_in_rules()).facts;
  end_progress_line();

  const Table answer = answer_or_complain(Database(facts).query(sql));
  Screen screen(style_of(Stream::output));
  show_table(screen, answer);
  print(arguments.has("json") ? to_json(rows_document(answer, true), 1) + "\n" : screen.text());
  int status = exit_healthy;
  for (const std::string& table : shape.tables) {
    if (facts.coverage_of(table) == Coverage::unfilled) {
      write_standard_error("rocm-doctor: " + table + " was not filled, so its being empty means nothing\n");
      status = exit_unknown;
    }
  }
  return status;
}

} // namespace

Command query_command()
{
  return {.name = "query",
          .about = "Ask the facts a question in SQL",
          .words = "SQL",
          .about_words = "One SELECT; a target may follow it",
          .min_words = 1,
          .max_words = 2,
          .flags = flags_of(
              {subject_flags(), examination_flags(), {{.name = "json", .about = "Print the rows as JSON"}}}),
          .run = query};
}

} // namespace rocm_doctor
