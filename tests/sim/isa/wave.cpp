#include "sim/isa/wave.hpp"

namespace rocm_doctor::sim {
namespace {

uint64_t constant_bits(const Operand& operand, NumberType type)
{
  if (operand.kind == OperandKind::real) {
    switch (type.bits) {
    case 16:
      return to_bits(static_cast<Half>(operand.real));
    case 32:
      return to_bits(static_cast<float>(operand.real));
    default:
      return to_bits(operand.real);
    }
  }
  // A literal has 32 bits. For a double they are the high ones.
  const bool is_literal = operand.integer < -16 || operand.integer > 64;
  const auto bits = static_cast<uint64_t>(operand.integer);
  return is_literal && type.is_real && type.bits == 64 ? bits << 32 : bits;
}

uint32_t bits_in(const BitField& field)
{
  return ~uint32_t{0} >> (32 - field.width) << field.offset;
}

} // namespace

uint64_t Wave::mask_at(unsigned first_register) const
{
  const uint64_t high = lane_count == 64 ? scalars[first_register + 1] : 0;
  return high << 32 | scalars[first_register];
}

void Wave::set_mask_at(unsigned first_register, uint64_t mask)
{
  set_mask({.kind = OperandKind::scalar, .first = first_register}, mask);
}

uint64_t Wave::mask(const Operand& operand) const
{
  return uniform<uint64_t>(operand) & all_lanes();
}

void Wave::set_mask(const Operand& operand, uint64_t mask)
{
  set_uniform_bits({.kind = operand.kind, .first = operand.first, .count = lane_count / 32}, mask);
}

uint64_t Wave::uniform_bits(const Operand& operand, NumberType type) const
{
  if (operand.kind != OperandKind::scalar) {
    return constant_bits(operand, type);
  }
  const uint64_t high = operand.count > 1 ? scalars[operand.first + 1] : 0;
  return high << 32 | scalars[operand.first];
}

void Wave::set_uniform_bits(const Operand& operand, uint64_t bits)
{
  for (unsigned word = 0; operand.kind == OperandKind::scalar && word < operand.count; ++word) {
    scalars[operand.first + word] = static_cast<uint32_t>(bits >> (32 * word));
  }
}

Lanes<uint64_t> Wave::lane_bits(const Operand& operand, NumberType type) const
{
  Lanes<uint64_t> bits;
  if (operand.kind != OperandKind::vector) {
    bits.fill(uniform_bits(operand, type));
  } else if (operand.count == 1) {
    for (unsigned lane = 0; lane < most_lanes; ++lane) {
      bits[lane] = vectors[operand.first][lane];
    }
  } else {
    for (unsigned lane = 0; lane < most_lanes; ++lane) {
      bits[lane] = uint64_t{vectors[operand.first + 1][lane]} << 32 | vectors[operand.first][lane];
    }
  }
  if (operand.field.width != 32) {
    for (uint64_t& value : bits) {
      value = (value & bits_in(operand.field)) >> operand.field.offset;
    }
  }
  if (operand.absolute || operand.negated) {
    const uint64_t sign = uint64_t{1} << (type.bits - 1);
    for (uint64_t& value : bits) {
      value = (operand.absolute ? value & ~sign : value) ^ (operand.negated ? sign : 0);
    }
  }
  return bits;
}

void Wave::set_lane_bits(const Operand& operand, const Lanes<uint64_t>& bits)
{
  const uint32_t written = bits_in(operand.field);
  const uint32_t kept = operand.keeps_other_bits ? ~written : 0;
  for (unsigned word = 0; word < operand.count; ++word) {
    Lanes<uint32_t>& target = vectors[operand.first + word];
    for_each_lane(active(), [&](unsigned lane) {
      const auto value = static_cast<uint32_t>(bits[lane] >> (32 * word) << operand.field.offset);
      target[lane] = (target[lane] & kept) | (value & written);
    });
  }
}

} // namespace rocm_doctor::sim
