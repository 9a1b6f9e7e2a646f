#include "sim/isa/instruction.hpp"

#include "sim/isa/opcodes.hpp"
#include "sim/machine/messages.hpp"
#include "sim/machine/words.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

namespace rocm_doctor::sim {
namespace {

std::optional<int64_t> parse_signed(std::string_view text)
{
  const bool negative = remove_prefix(text, "-");
  const auto magnitude = parse_unsigned(text);
  if (!magnitude) {
    return std::nullopt;
  }
  return static_cast<int64_t>(negative ? 0 - *magnitude : *magnitude);
}

std::optional<Operand> parse_constant(std::string_view text)
{
  if (const auto integer = parse_signed(text)) {
    return Operand{.kind = OperandKind::integer, .integer = *integer};
  }
  double real = 0;
  if (std::from_chars(text.begin(), text.end(), real).ptr == text.end()) {
    return Operand{.kind = OperandKind::real, .real = real};
  }
  return std::nullopt;
}

// "s7", "v[4:7]", "ttmp9"
std::optional<Operand> parse_numbered_register(std::string_view text)
{
  Operand operand{.kind = OperandKind::vector};
  if (remove_prefix(text, "ttmp")) {
    operand = {.kind = OperandKind::scalar, .first = first_trap_register};
  } else if (remove_prefix(text, "s")) {
    operand.kind = OperandKind::scalar;
  } else if (remove_prefix(text, "a")) {
    operand.first = first_accumulator;
  } else if (!remove_prefix(text, "v")) {
    return std::nullopt;
  }
  remove_prefix(text, "[");
  remove_suffix(text, "]");
  const auto first = parse_unsigned(text.substr(0, text.find(':')));
  const auto last = parse_unsigned(text.substr(text.find(':') + 1));
  if (!first || !last) {
    return std::nullopt;
  }
  operand.first += static_cast<unsigned>(*first);
  operand.count = static_cast<unsigned>(*last - *first + 1);
  return operand;
}

std::optional<Operand> parse_register(std::string_view text)
{
  if (text == "off" || text == "null") {
    return Operand{};
  }
  if (text == "m0") {
    return Operand{.kind = OperandKind::scalar, .first = m0_register};
  }
  const unsigned high = remove_suffix(text, "_hi") ? 1 : 0;
  const unsigned count = high == 1 || remove_suffix(text, "_lo") ? 1 : 2;
  for (const auto& [name, first] :
       {std::pair{"vcc", vcc_register}, {"exec", exec_register}, {"flat_scratch", flat_scratch_register}}) {
    if (text == name) {
      return Operand{.kind = OperandKind::scalar, .first = first + high, .count = count};
    }
  }
  return parse_numbered_register(text);
}

std::optional<Operand> parse_operand(std::string_view text)
{
  if (auto constant = parse_constant(text)) {
    return constant;
  }
  const bool negated = remove_prefix(text, "-");
  const bool absolute = remove_prefix(text, "|") && remove_suffix(text, "|");
  const bool high_half = remove_suffix(text, ".h");
  const bool half = high_half || remove_suffix(text, ".l");
  auto operand = parse_register(text);
  if (operand) {
    operand->negated = negated;
    operand->absolute = absolute;
    operand->field = {.offset = high_half ? 16U : 0U, .width = half ? 16U : 32U};
    operand->keeps_other_bits = half;
  }
  return operand;
}

// "[0,1,1]" is 0b110.
unsigned parse_bit_list(std::string_view text)
{
  unsigned bits = 0;
  for (size_t at = 1; at < text.size(); at += 2) {
    bits |= (text[at] == '1' ? 1U : 0U) << (at / 2);
  }
  return bits;
}

// "DWORD", "WORD_1", "BYTE_3"
BitField parse_bit_field(std::string_view text)
{
  if (text == "DWORD") {
    return {};
  }
  const unsigned width = text.starts_with("BYTE") ? 8 : 16;
  return {.offset = width * static_cast<unsigned>(text.back() - '0'), .width = width};
}

// Each of these says whether it knew the modifier.

bool apply_memory_modifier(Instruction& instruction, std::string_view name, std::string_view value)
{
  if (name == "offset") {
    instruction.offset = parse_signed(value).value_or(0);
  } else if (name == "offset0" || name == "offset1") {
    instruction.pair_offsets.at(name == "offset0" ? 0 : 1) =
        static_cast<unsigned>(parse_unsigned(value).value_or(0));
  } else if (name == "offen") {
    instruction.has_lane_offset = true;
  } else {
    // There are no caches to steer.
    constexpr auto cache_policies =
        std::to_array<std::string_view>({"glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope"});
    return std::ranges::find(cache_policies, name) != cache_policies.end();
  }
  return true;
}

bool apply_packed_modifier(Instruction& instruction, std::string_view name, std::string_view value)
{
  if (name == "op_sel") {
    instruction.takes_high[0] = parse_bit_list(value);
  } else if (name == "op_sel_hi") {
    instruction.takes_high[1] = parse_bit_list(value);
    instruction.names_high_selection = true;
  } else if (name == "neg_lo" || name == "neg_hi") {
    instruction.negates.at(name == "neg_lo" ? 0 : 1) = parse_bit_list(value);
  } else {
    return false;
  }
  return true;
}

bool apply_field_modifier(Instruction& instruction, std::string_view name, std::string_view value)
{
  if (name == "dst_unused") {
    instruction.operands.at(0).keeps_other_bits = value == "UNUSED_PRESERVE";
    return value != "UNUSED_SEXT";
  }
  constexpr auto names = std::to_array<std::string_view>({"dst_sel", "src0_sel", "src1_sel"});
  const auto* found = std::ranges::find(names, name);
  if (found != names.end()) {
    instruction.operands.at(static_cast<size_t>(found - names.begin())).field = parse_bit_field(value);
  }
  return found != names.end();
}

bool apply_modifier(Instruction& instruction, std::string_view word)
{
  const std::string_view name = word.substr(0, word.find(':'));
  const std::string_view value = word.substr(word.find(':') + 1);
  switch (instruction.opcode->syntax) {
  case Syntax::memory:
    return apply_memory_modifier(instruction, name, value);
  case Syntax::packed:
    return apply_packed_modifier(instruction, name, value);
  case Syntax::lanewise:
    return apply_field_modifier(instruction, name, value);
  default:
    return false;
  }
}

// Without what only says how it was encoded.
std::string plain_mnemonic(std::string_view word)
{
  for (const std::string_view encoding : {"_e32", "_e64", "_sdwa"}) {
    remove_suffix(word, encoding);
  }
  return remove_prefix(word, "v_dual_") ? "v_" + std::string(word) : std::string(word);
}

Instruction parse_half(std::string_view text)
{
  const std::vector<std::string_view> words = words_of(text, " \t,");
  Instruction instruction;
  instruction.opcode = find_opcode(plain_mnemonic(words.at(0)));
  if (instruction.opcode == nullptr) {
    stop("the interpreter lacks the opcode of:" + std::string(text));
  }
  if (instruction.opcode->syntax == Syntax::ignored) {
    return instruction;
  }
  for (size_t index = 1; index < words.size(); ++index) {
    if (const auto operand = parse_operand(words[index])) {
      instruction.operands.push_back(*operand);
    } else if (!apply_modifier(instruction, words[index])) {
      stop("the interpreter lacks '" + std::string(words[index]) + "' in:" + std::string(text));
    }
  }
  return instruction;
}

} // namespace

Instruction parse_instruction(std::string_view line)
{
  const size_t separator = line.find("::");
  Instruction instruction = parse_half(line.substr(0, separator));
  if (separator != std::string_view::npos) {
    instruction.second_half = std::make_unique<Instruction>(parse_half(line.substr(separator + 2)));
  }
  return instruction;
}

} // namespace rocm_doctor::sim
