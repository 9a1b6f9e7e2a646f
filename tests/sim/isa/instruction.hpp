// One decoded instruction. LLVM decodes the bytes to text, and we read the text:
//
//   line        = instruction [ "::" instruction ]          the second half of a dual issue
//   instruction = mnemonic { operand } { modifier }
//
// So the encodings of six GPU generations are LLVM's business, and only the meanings are ours.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace rocm_doctor::sim {

// Where the named registers are kept among the scalar ones, and the accumulators among the vectors.
constexpr unsigned vcc_register = 106;
constexpr unsigned first_trap_register = 108;
constexpr unsigned m0_register = 124;
constexpr unsigned exec_register = 126;
constexpr unsigned flat_scratch_register = 128;
constexpr unsigned scalar_register_count = 130;
constexpr unsigned first_accumulator = 256;
constexpr unsigned vector_register_count = 512;

enum class OperandKind : uint8_t { none, scalar, vector, integer, real };

// The part of a register that an operand means.
struct BitField {
  unsigned offset = 0;
  unsigned width = 32;
};

struct Operand {
  OperandKind kind = OperandKind::none; // "off" and "null" read as zero and swallow writes
  unsigned first = 0;
  unsigned count = 1;
  int64_t integer = 0;
  double real = 0;
  BitField field;
  bool keeps_other_bits = false;
  bool absolute = false;
  bool negated = false;
};

struct Opcode;

struct Instruction {
  const Opcode* opcode = nullptr;
  std::vector<Operand> operands;
  unsigned size = 0;

  int64_t offset = 0;
  std::array<unsigned, 2> pair_offsets{};
  bool has_lane_offset = false;

  // For packed operations, one bit for each source: whether the low and the high result take its
  // high half, and whether they negate it.
  std::array<unsigned, 2> takes_high{0, ~0U};
  std::array<unsigned, 2> negates{};
  bool names_high_selection = false;

  std::unique_ptr<Instruction> second_half;
};

// Stops the process at any opcode, operand or modifier whose meaning is not implemented.
Instruction parse_instruction(std::string_view line);

} // namespace rocm_doctor::sim
