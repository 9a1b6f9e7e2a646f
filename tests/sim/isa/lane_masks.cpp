// Vector operations that read or write a mask of lanes: comparisons, selection and carries.
#include "sim/isa/lanewise.hpp"
#include "sim/isa/relations.hpp"

namespace rocm_doctor::sim {
namespace {

// From gfx10 on, "v_cmpx" names no destination and writes only EXEC.
template <typename T>
uint64_t compare_lanes(Wave& wave, const Instruction& instruction, unsigned outcomes)
{
  const auto& operands = instruction.operands;
  const auto left = wave.bits_as<T>(operands[operands.size() - 2]);
  const auto right = wave.bits_as<T>(operands.back());
  uint64_t mask = 0;
  for_each_lane(wave.active(), [&](unsigned lane) {
    if ((compare(from_bits<T>(left[lane]), from_bits<T>(right[lane])) & outcomes) != 0) {
      mask |= uint64_t{1} << lane;
    }
  });
  if (operands.size() == 3) {
    wave.set_mask(operands[0], mask);
  }
  return mask;
}

template <typename T>
void define_lane_comparisons(OpcodeTable& table, const char* type)
{
  for (const Relation& relation : relations) {
    const std::string name = std::string(relation.name) + type;
    const unsigned outcomes = relation.outcomes;
    table.define("v_cmp_" + name, [outcomes](Wave& wave, const Instruction& instruction) {
      compare_lanes<T>(wave, instruction, outcomes);
    });
    table.define("v_cmpx_" + name, [outcomes](Wave& wave, const Instruction& instruction) {
      wave.set_mask_at(exec_register, compare_lanes<T>(wave, instruction, outcomes));
    });
  }
}

void select_lanes(Wave& wave, const Instruction& instruction)
{
  const auto& operands = instruction.operands;
  // In a dual issue the mask is implied.
  const uint64_t mask = operands.size() == 4 ? wave.mask(operands[3]) : wave.mask_at(vcc_register);
  auto results = wave.bits_as<uint32_t>(operands[1]);
  const auto chosen = wave.bits_as<uint32_t>(operands[2]);
  for_each_lane(mask, [&](unsigned lane) { results[lane] = chosen[lane]; });
  wave.set_lane_bits(operands[0], results);
}

// Operands are "result, carry out, left, right, carry in", and either carry may be missing: the
// same mnemonic has a carry on gfx8 and none on gfx9. Bit 32 of the operation's result is the carry.
Meaning with_carry(uint64_t (*operation)(uint64_t left, uint64_t right, uint64_t carry))
{
  return [operation](Wave& wave, const Instruction& instruction) {
    const auto& operands = instruction.operands;
    const bool has_carry_out = operands.size() > 3;
    const auto left = wave.bits_as<uint32_t>(operands[has_carry_out ? 2 : 1]);
    const auto right = wave.bits_as<uint32_t>(operands[has_carry_out ? 3 : 2]);
    const uint64_t carries_in = operands.size() == 5 ? wave.mask(operands[4]) : 0;
    uint64_t carries_out = 0;
    Lanes<uint64_t> results;
    for_each_lane(wave.active(), [&](unsigned lane) {
      results[lane] = operation(from_bits<uint32_t>(left[lane]), from_bits<uint32_t>(right[lane]),
                                carries_in >> lane & 1);
      carries_out |= (results[lane] >> 32 & 1) << lane;
    });
    wave.set_lane_bits(operands[0], results);
    if (has_carry_out) {
      wave.set_mask(operands[1], carries_out);
    }
  };
}

void multiply_add_wide(Wave& wave, const Instruction& instruction)
{
  const auto& operands = instruction.operands;
  const auto left = wave.bits_as<uint32_t>(operands[2]);
  const auto right = wave.bits_as<uint32_t>(operands[3]);
  auto sums = wave.bits_as<uint64_t>(operands[4]);
  uint64_t carries = 0;
  for_each_lane(wave.active(), [&](unsigned lane) {
    const uint64_t product = uint64_t{from_bits<uint32_t>(left[lane])} * from_bits<uint32_t>(right[lane]);
    sums[lane] += product;
    carries |= uint64_t{sums[lane] < product ? 1U : 0U} << lane;
  });
  wave.set_lane_bits(operands[0], sums);
  wave.set_mask(operands[1], carries);
}

} // namespace

void define_lane_masks(OpcodeTable& table)
{
  define_lane_comparisons<uint16_t>(table, "_u16");
  define_lane_comparisons<uint32_t>(table, "_u32");
  define_lane_comparisons<int32_t>(table, "_i32");
  define_lane_comparisons<uint64_t>(table, "_u64");
  define_lane_comparisons<int64_t>(table, "_i64");
  define_lane_comparisons<Half>(table, "_f16");
  define_lane_comparisons<float>(table, "_f32");
  define_lane_comparisons<double>(table, "_f64");
  table.define("v_cndmask_b32 v_cndmask_b16", select_lanes, Syntax::lanewise);

  table.define("v_add_u32 v_add_co_u32 v_addc_u32 v_addc_co_u32 v_add_co_ci_u32",
               with_carry([](uint64_t a, uint64_t b, uint64_t carry) { return a + b + carry; }));
  table.define("v_sub_u32 v_sub_co_u32 v_subb_u32 v_subb_co_u32 v_sub_co_ci_u32",
               with_carry([](uint64_t a, uint64_t b, uint64_t borrow) { return a - b - borrow; }));
  table.define("v_subrev_u32 v_subrev_co_u32 v_subbrev_u32 v_subbrev_co_u32 v_subrev_co_ci_u32",
               with_carry([](uint64_t a, uint64_t b, uint64_t borrow) { return b - a - borrow; }));
  table.define("v_mad_u64_u32 v_mad_co_u64_u32", multiply_add_wide);
}

} // namespace rocm_doctor::sim
