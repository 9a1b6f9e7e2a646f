// write-reference FOLDER DATE: writes the man page and the completions.

#include "cli/reference/reference.hpp"
#include "host/streams.hpp"

int main(int count, char** arguments)
{
  using namespace rocm_doctor;
  try {
    if (count != 3) {
      throw BadInput("usage: write-reference FOLDER DATE");
    }
    const std::string folder = arguments[1];
    const std::vector<Command> commands = all_commands();
    required(write_file(folder + "/rocm-doctor.1", man_page(commands, arguments[2])));
    required(write_file(folder + "/rocm-doctor.bash", bash_completion(commands)));
    required(write_file(folder + "/_rocm-doctor", zsh_completion(commands)));
    required(write_file(folder + "/rocm-doctor.fish", fish_completion(commands)));
    return 0;
  } catch (const std::exception& error) {
    write_standard_error(error.what());
    write_standard_error("\n");
    return 1;
  }
}
