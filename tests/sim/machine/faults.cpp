#include "sim/machine/faults.hpp"

#include "sim/machine/words.hpp"

#include <algorithm>

namespace rocm_doctor::sim {

std::optional<std::vector<Fault>> parse_faults(std::string_view list)
{
  std::vector<Fault> faults;
  for (const std::string_view text : words_of(list, ",\n")) {
    const size_t at = text.find('@');
    const auto* known = std::ranges::find(fault_names, text.substr(0, at), &FaultName::name);
    const auto gpu = at == std::string_view::npos ? std::nullopt : parse_unsigned(text.substr(at + 1));
    if (known == fault_names.end() || (at != std::string_view::npos && !gpu)) {
      return std::nullopt;
    }
    faults.push_back({.kind = known->kind, .gpu = gpu});
  }
  return faults;
}

bool affects(const std::vector<Fault>& faults, FaultKind kind, size_t gpu)
{
  return std::ranges::any_of(
      faults, [&](const Fault& fault) { return fault.kind == kind && fault.gpu.value_or(gpu) == gpu; });
}

} // namespace rocm_doctor::sim
