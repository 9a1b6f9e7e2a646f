// Multiply-adds and packed arithmetic. A GEMM spends nearly all its time here, so FP32 on whole
// registers has a path that the host's compiler can vectorise.
#include "sim/isa/lanewise.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace rocm_doctor::sim {
namespace {

using Register = Lanes<uint32_t>;

__attribute__((target_clones("fma", "default"))) void
fuse_registers(Register& result, const Register& a, const Register& b, const Register& c, unsigned lane_count)
{
  std::array<float, 32> sums;
  for (size_t first = 0; first < lane_count; first += sums.size()) {
    for (size_t lane = 0; lane < sums.size(); ++lane) {
      sums[lane] =
          __builtin_fmaf(std::bit_cast<float>(a[first + lane]), std::bit_cast<float>(b[first + lane]),
                         std::bit_cast<float>(c[first + lane]));
    }
    std::memcpy(&result[first], sums.data(), sizeof sums);
  }
}

bool works_on_whole_registers(const Wave& wave, const Instruction& instruction)
{
  return wave.active() == wave.all_lanes() &&
         std::ranges::all_of(instruction.operands, [](const Operand& operand) {
           return operand.kind == OperandKind::vector && !operand.negated && !operand.absolute;
         });
}

float fused(float a, float b, float c)
{
  return std::fma(a, b, c);
}

// Before gfx9, and in "mad" and "mac", the product is rounded.
float unfused(float a, float b, float c)
{
  return (a * b) + c;
}

void fuse_floats(Wave& wave, const Instruction& instruction)
{
  if (!works_on_whole_registers(wave, instruction)) {
    apply_to_lanes(wave, instruction, fused, std::make_index_sequence<3>());
    return;
  }
  const auto& operands = instruction.operands;
  fuse_registers(wave.vectors[operands[0].first], wave.vectors[operands[1].first],
                 wave.vectors[operands[2].first], wave.vectors[operands[operands.size() == 4 ? 3 : 0].first],
                 wave.lane_count);
}

// The half of a packed source that goes into one half of the result.
template <typename T>
Lanes<uint64_t> packed_source(const Wave& wave, const Instruction& instruction, size_t source, size_t half)
{
  Operand operand = instruction.operands[source + 1];
  const unsigned high = instruction.takes_high[half] >> source & 1;
  operand.negated = (instruction.negates[half] >> source & 1) != 0;
  const bool is_register = operand.kind == OperandKind::vector || operand.kind == OperandKind::scalar;
  if (!is_register && high == 1 && operand.kind == OperandKind::real) {
    operand = {}; // a constant fills only the low half
  } else if (sizeof(T) == 2) {
    operand.field = {.offset = 16 * high, .width = 16};
  } else {
    operand.first += high;
    operand.count = 1;
  }
  return wave.bits_as<T>(operand);
}

template <typename T>
void apply_to_halves(Wave& wave, const Instruction& instruction, T (*function)(T, T, T))
{
  Lanes<uint64_t> results{};
  for (size_t half = 0; half < 2; ++half) {
    std::array<Lanes<uint64_t>, 3> sources{};
    for (size_t source = 0; source + 1 < instruction.operands.size(); ++source) {
      sources.at(source) = packed_source<T>(wave, instruction, source, half);
    }
    for_each_lane(wave.active(), [&](unsigned lane) {
      const T result = function(from_bits<T>(sources[0][lane]), from_bits<T>(sources[1][lane]),
                                from_bits<T>(sources[2][lane]));
      results[lane] |= to_bits(result) << (half * sizeof(T) * 8);
    });
  }
  wave.set_lane_bits(instruction.operands[0], results);
}

template <typename T>
void define_packed(OpcodeTable& table, std::string_view name, T (*function)(T, T, T))
{
  table.define(
      name,
      [function](Wave& wave, const Instruction& instruction) {
        apply_to_halves(wave, instruction, function);
      },
      Syntax::packed);
}

void fuse_float_pairs(Wave& wave, const Instruction& instruction)
{
  if (!works_on_whole_registers(wave, instruction) || instruction.negates != std::array{0U, 0U}) {
    apply_to_halves(wave, instruction, fused);
    return;
  }
  std::array<Register, 2> results;
  for (size_t half = 0; half < 2; ++half) {
    const auto source = [&](size_t index) -> const Register& {
      return wave
          .vectors[instruction.operands[index + 1].first + (instruction.takes_high[half] >> index & 1)];
    };
    fuse_registers(results[half], source(0), source(1), source(2), most_lanes);
  }
  std::ranges::copy(results, &wave.vectors[instruction.operands[0].first]);
}

// The low result comes from the first source and the high one from the second; op_sel picks both.
void move_pair(Wave& wave, const Instruction& instruction)
{
  auto results = packed_source<float>(wave, instruction, 0, 0);
  const auto high = packed_source<float>(wave, instruction, 1, 0);
  for (unsigned lane = 0; lane < most_lanes; ++lane) {
    results[lane] = high[lane] << 32 | from_bits<uint32_t>(results[lane]);
  }
  wave.set_lane_bits(instruction.operands[0], results);
}

// Here op_sel_hi marks the sources that are halves, and op_sel says which half.
void fuse_mixed(Wave& wave, const Instruction& instruction)
{
  std::array<Lanes<float>, 3> sources{};
  for (size_t index = 0; index < sources.size(); ++index) {
    Operand operand = instruction.operands[index + 1];
    const bool is_half = instruction.names_high_selection && (instruction.takes_high[1] >> index & 1) != 0;
    if (is_half) {
      operand.field = {.offset = 16 * (instruction.takes_high[0] >> index & 1), .width = 16};
    }
    const auto bits = is_half ? wave.bits_as<Half>(operand) : wave.bits_as<float>(operand);
    std::ranges::transform(bits, sources[index].begin(), [is_half](uint64_t value) {
      return is_half ? static_cast<float>(from_bits<Half>(value)) : from_bits<float>(value);
    });
  }
  Lanes<uint64_t> results;
  for (unsigned lane = 0; lane < most_lanes; ++lane) {
    results[lane] = to_bits(fused(sources[0][lane], sources[1][lane], sources[2][lane]));
  }
  wave.set_lane_bits(instruction.operands[0], results);
}

float dot_of_halves(uint32_t a, uint32_t b, float sum)
{
  for (const unsigned shift : {0U, 16U}) {
    sum = fused(from_bits<Half>(a >> shift), from_bits<Half>(b >> shift), sum);
  }
  return sum;
}

} // namespace

void define_multiply_adds(OpcodeTable& table)
{
  table.define("v_fma_f32 v_fmac_f32", fuse_floats);
  table.define("v_mad_f32 v_mac_f32", lanewise(unfused));
  table.define("v_fma_f64 v_fmac_f64",
               lanewise(+[](double a, double b, double c) { return std::fma(a, b, c); }));
  table.define("v_dot2c_f32_f16 v_dot2acc_f32_f16 v_dot2_f32_f16", lanewise(dot_of_halves));
  table.define("v_fma_mix_f32", fuse_mixed, Syntax::packed);

  table.define("v_pk_fma_f32", fuse_float_pairs, Syntax::packed);
  table.define("v_pk_mov_b32", move_pair, Syntax::packed);
  define_packed<float>(table, "v_pk_add_f32", [](float a, float b, float) { return a + b; });
  define_packed<float>(table, "v_pk_mul_f32", [](float a, float b, float) { return a * b; });
  define_packed<Half>(table, "v_pk_add_f16", [](Half a, Half b, Half) -> Half { return a + b; });
  define_packed<Half>(table, "v_pk_mul_f16", [](Half a, Half b, Half) -> Half { return a * b; });
  define_packed<Half>(table, "v_pk_fma_f16",
                      [](Half a, Half b, Half c) { return static_cast<Half>(fused(a, b, c)); });
}

} // namespace rocm_doctor::sim
