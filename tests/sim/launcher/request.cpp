#include "sim/launcher/request.hpp"

#include "sim/machine/words.hpp"

#include <algorithm>
#include <stdexcept>

namespace rocm_doctor::sim {
namespace {

constexpr size_t largest_machine = 32;

std::vector<Target> parse_gpus(std::string_view list)
{
  std::vector<Target> gpus;
  for (const std::string_view word : words_of(list, ",")) {
    const size_t times = word.find('x', 3);
    const auto target = parse_target(word.substr(0, times));
    const auto count = times == std::string_view::npos ? 1 : parse_unsigned(word.substr(times + 1));
    if (!target || !count) {
      throw std::invalid_argument("'" + std::string(word) +
                                  "' is no GPU; try gfx1100, or gfx942x8 for eight");
    }
    gpus.insert(gpus.end(), std::min<uint64_t>(*count, largest_machine + 1), *target);
  }
  if (gpus.empty() || gpus.size() > largest_machine) {
    throw std::invalid_argument("a machine has 1 to " + std::to_string(largest_machine) + " GPUs");
  }
  return gpus;
}

} // namespace

Request parse_request(std::span<char*> arguments)
{
  const auto separator = std::ranges::find(arguments, std::string_view("--"));
  const auto before = separator - arguments.begin();
  if (before < 1 || before > 2 || arguments.end() - separator < 2) {
    throw std::invalid_argument("expected GFX [FAULT] -- COMMAND; see --help");
  }
  Request request{.gpus = parse_gpus(arguments[0]),
                  .fault_list = before == 2 ? arguments[1] : "",
                  .command = &separator[1]};
  const auto faults = parse_faults(request.fault_list);
  if (!faults) {
    throw std::invalid_argument("'" + request.fault_list + "' is no fault; see --help");
  }
  for (const Fault& fault : *faults) {
    if (fault.gpu >= request.gpus.size()) {
      throw std::invalid_argument("there is no GPU " + std::to_string(*fault.gpu) + "; they count from 0");
    }
  }
  request.faults = *faults;
  return request;
}

std::string usage()
{
  std::string text = "Usage: rocm-sim GFX [FAULT] -- COMMAND...\n\n"
                     "Runs a command on a simulated machine with AMD GPUs and the real ROCr.\n\n"
                     "GFX is a target (gfx1100), a list (gfx90a,gfx1030) or a number of one (gfx942x8).\n"
                     "FAULT is one or a list of these. FAULT@N gives it to GPU N only, counted from 0.\n\n";
  for (const FaultName& fault : fault_names) {
    text += "  " + std::string(fault.name).append(22 - fault.name.size(), ' ').append(fault.effect) + "\n";
  }
  return text;
}

} // namespace rocm_doctor::sim
