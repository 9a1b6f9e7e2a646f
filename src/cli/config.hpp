#pragma once

#include "cli/command.hpp"

namespace rocm_doctor {

// /etc/rocm-doctor, then the user's own. These are always the live machine's, never an examined root's.
std::vector<std::string> config_folders();

// Puts the config files' settings in front of the flags that were typed, so that those win. `--config`
// takes the place of the usual files. Throws BadInput, naming the file and the line.
Arguments with_config(Arguments arguments, const Command& command);

} // namespace rocm_doctor
