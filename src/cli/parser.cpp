#include "cli/command.hpp"
#include "cli/config.hpp"
#include "host/streams.hpp"
#include "rocm_doctor/report.hpp"
#include "rocm_doctor/text.hpp"

#include <CLI/CLI.hpp>

namespace rocm_doctor {
namespace {

constexpr const char* tagline =
    "Will this program work on this machine's AMD GPUs, and if not, what is the one "
    "thing to change?\n";
constexpr const char* closing_words =
    "With no command, it checks. `rocm-doctor COMMAND --help` lists a command's flags.\n"
    "Exit status: 0 healthy, 1 a problem, 2 a wrong call, 3 could not tell.";

void declare(CLI::App& parser, const Command& command)
{
  if (command.max_words > 0) {
    parser.add_option(command.words)
        ->description(command.about_words)
        ->expected(0, CLI::detail::expected_max_vector_size)
        ->allow_extra_args()
        ->option_text(" ");
  }
  for (const Flag& flag : command.flags) {
    const std::string names = (flag.letter != 0 ? std::string{'-', flag.letter, ','} : "") + "--" + flag.name;
    CLI::Option* option =
        flag.value.empty() ? parser.add_flag(names) : parser.add_option(names)->type_name(flag.value);
    option->description(flag.about)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

Arguments collect(const CLI::App& parser, const Command& command)
{
  Arguments arguments;
  if (command.max_words > 0) {
    arguments.words = parser.get_option(command.words)->results();
  }
  for (const Flag& flag : command.flags) {
    for (const std::string& value : parser.get_option("--" + flag.name)->results()) {
      arguments.flags.push_back({flag.name, value});
    }
  }
  return arguments;
}

int print(const std::string& text)
{
  required(write_standard_output(text));
  return exit_healthy;
}

int print_overall_help(const std::vector<Command>& commands)
{
  CLI::App parser(tagline, "rocm-doctor");
  parser.add_flag("--version")->description("Print the version and exit");
  parser.footer(closing_words);
  parser.get_formatter()->column_width(16);
  parser.get_formatter()->label("SUBCOMMAND", "COMMAND");
  for (const Command& command : commands) {
    parser.add_subcommand(command.name, command.about)->group("Commands");
  }
  return print(parser.help());
}

int parse_and_run(const Command& command, std::vector<std::string> rest, std::vector<std::string> as_typed)
{
  // What follows "--" is words, whatever it looks like.
  const auto dashes = std::find(rest.begin(), rest.end(), "--");
  const std::vector<std::string> verbatim(dashes + (dashes == rest.end() ? 0 : 1), rest.end());
  std::vector<std::string> reversed(std::make_reverse_iterator(dashes), rest.rend());

  CLI::App parser(command.about, "rocm-doctor " + command.name);
  parser.get_formatter()->column_width(26);
  declare(parser, command);
  const std::string hint = " (see rocm-doctor " + command.name + " --help)";
  try {
    parser.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    return print(parser.help());
  } catch (const CLI::ExtrasError&) {
    const std::string extra = parser.remaining().empty() ? "" : parser.remaining().front();
    throw BadInput((extra.starts_with('-') ? "unknown flag " : "one argument too many: ") + extra + hint);
  } catch (const CLI::ParseError& error) {
    throw BadInput(error.what() + hint);
  }
  Arguments arguments = collect(parser, command);
  arguments.words.insert(arguments.words.end(), verbatim.begin(), verbatim.end());
  arguments.as_typed = std::move(as_typed);
  if (arguments.words.size() < command.min_words) {
    throw BadInput(command.name + " needs " + command.words + hint);
  }
  if (arguments.words.size() > command.max_words) {
    throw BadInput("one argument too many: " + arguments.words.back() + hint);
  }
  return command.run(with_config(std::move(arguments), command));
}

} // namespace

int run_command_line(std::vector<std::string> arguments)
{
  const std::string first = arguments.empty() ? "" : arguments.front();
  if (first == "--version") {
    return print("rocm-doctor " + std::string(tool_version()) + "\n");
  }
  const std::vector<Command> commands = all_commands();
  if (first == "--help" || first == "-h" || first == "help") {
    return print_overall_help(commands);
  }
  for (const Command& command : commands) {
    if (command.name == first) {
      return parse_and_run(command, {arguments.begin() + 1, arguments.end()}, arguments);
    }
  }
  return parse_and_run(commands.front(), arguments, arguments);
}

} // namespace rocm_doctor
