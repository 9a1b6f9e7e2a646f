// Turns a function of one lane's values into the meaning of a vector instruction.
#pragma once

#include "sim/isa/opcodes.hpp"
#include "sim/isa/wave.hpp"

#include <array>
#include <utility>

namespace rocm_doctor::sim {

template <typename Result, typename... Sources, size_t... Index>
void apply_to_lanes(Wave& wave, const Instruction& instruction, Result (*function)(Sources...),
                    std::index_sequence<Index...> /*sources*/)
{
  // An instruction with one operand too few accumulates: its destination is its last source.
  const auto& operands = instruction.operands;
  const std::array<Lanes<uint64_t>, sizeof...(Sources)> sources{
      wave.bits_as<Sources>(operands[Index + 1 < operands.size() ? Index + 1 : 0])...};
  Lanes<uint64_t> results;
  for_each_lane(wave.active(), [&](unsigned lane) {
    results[lane] = to_bits(function(from_bits<Sources>(sources[Index][lane])...));
  });
  wave.set_lane_bits(operands[0], results);
}

// The function's signature gives the types of the operands.
template <typename Result, typename... Sources>
Meaning lanewise(Result (*function)(Sources...))
{
  return [function](Wave& wave, const Instruction& instruction) {
    apply_to_lanes(wave, instruction, function, std::index_sequence_for<Sources...>());
  };
}

} // namespace rocm_doctor::sim
