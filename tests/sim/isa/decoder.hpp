// From bytes to instructions, by way of LLVM's disassembler.
#pragma once

#include "sim/isa/instruction.hpp"
#include "sim/machine/target.hpp"

#include <array>
#include <cstdint>

namespace rocm_doctor::sim {

// Long enough for any instruction that we run.
using CodeWords = std::array<uint32_t, 3>;

// The instruction that `words` start with. It lives as long as the process. Throws
// IllegalInstruction where the bytes are none.
const Instruction& decode(const Target& target, unsigned lane_count, const CodeWords& words);

} // namespace rocm_doctor::sim
