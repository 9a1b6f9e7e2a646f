#include "sim/machine/target.hpp"

#include "sim/machine/words.hpp"

namespace rocm_doctor::sim {

std::optional<Target> parse_target(std::string_view name)
{
  if (!remove_prefix(name, "gfx") || name.size() < 3) {
    return std::nullopt;
  }
  const auto major = parse_unsigned(name.substr(0, name.size() - 2));
  const auto rest = parse_unsigned(name.substr(name.size() - 2), 16);
  if (!major || !rest || *major < 7 || *major > 12) {
    return std::nullopt;
  }
  return Target{.major = static_cast<unsigned>(*major),
                .minor = static_cast<unsigned>(*rest / 16),
                .stepping = static_cast<unsigned>(*rest % 16)};
}

Target target_of_version(unsigned version)
{
  return {.major = version / 10000, .minor = version / 100 % 100, .stepping = version % 100};
}

std::string name_of(const Target& target)
{
  constexpr std::string_view digits = "0123456789abcdef";
  return "gfx" + std::to_string(target.major) + digits.at(target.minor) + digits.at(target.stepping);
}

bool is_cdna2_or_later(const Target& target)
{
  return target.major == 9 && (target.minor >= 4 || target.stepping == 0xa);
}

} // namespace rocm_doctor::sim
