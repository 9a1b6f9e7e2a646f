#include "cli/command.hpp"
#include "cli/terminal.hpp"

#include <fmt/core.h>

namespace rocm_doctor {
namespace {

void show_entry(Screen& screen, std::string_view name, std::string_view about, std::size_t column)
{
  screen.tab(2).put(name, Tone::strong).put("  ").tab(column).flow(about, column);
}

} // namespace

std::string overall_help()
{
  Screen screen(style_of(Stream::output));
  screen.paragraph(tagline, 0);
  screen.gap();
  screen.put("Usage: rocm-doctor [TARGET] [FLAGS]").end_line();
  screen.put("       rocm-doctor COMMAND ...").end_line();
  screen.put("       rocm-doctor --version").end_line();
  screen.gap();
  for (const Command& command : all_commands()) {
    show_entry(screen, command.name, command.about, 12);
  }
  screen.gap();
  screen.paragraph("With no command, it checks. `rocm-doctor COMMAND --help` lists a command's flags.", 0);
  screen.paragraph("Exit status: 0 healthy, 1 a problem, 2 a wrong call, 3 could not tell.", 0);
  return screen.text();
}

std::string help_of(const Command& command)
{
  constexpr std::size_t column = 22;
  Screen screen(style_of(Stream::output));
  screen.paragraph(command.about + ".", 0);
  screen.gap();
  const std::string words =
      command.min_words == 0 && command.max_words > 0 ? "[" + command.words + "]" : command.words;
  screen.put(fmt::format("Usage: rocm-doctor {} [FLAGS] {}", command.name, words)).end_line();
  screen.gap();
  if (command.max_words > 0) {
    show_entry(screen, command.words, command.about_words, column);
  }
  for (const Flag& flag : command.flags) {
    const std::string letter = flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "";
    show_entry(screen,
               fmt::format("{}--{}{}{}", letter, flag.name, flag.value.empty() ? "" : " ", flag.value),
               flag.about, column);
  }
  return screen.text();
}

} // namespace rocm_doctor
