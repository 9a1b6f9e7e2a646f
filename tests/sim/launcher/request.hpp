// The launcher's command line:
//
//   rocm-sim gpus [ faults ] "--" command...
//   gpus = gpu { "," gpu }
//   gpu  = target [ "x" count ]
#pragma once

#include "sim/machine/faults.hpp"
#include "sim/machine/target.hpp"

#include <span>
#include <string>
#include <vector>

namespace rocm_doctor::sim {

struct Request {
  std::vector<Target> gpus;
  std::vector<Fault> faults;
  std::string fault_list; // as given
  char** command = nullptr;
};

// `arguments` come after the program's name, and a null follows them. Throws std::invalid_argument.
Request parse_request(std::span<char*> arguments);

std::string usage();

} // namespace rocm_doctor::sim
