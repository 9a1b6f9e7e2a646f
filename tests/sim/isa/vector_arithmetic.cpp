// Vector operations in which each lane works on its own values.
#include "sim/isa/lanewise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace rocm_doctor::sim {
namespace {

template <typename Function>
void each_lane(OpcodeTable& table, std::string_view names, Function function)
{
  table.define(names, lanewise(+function), Syntax::lanewise);
}

uint32_t low_24(uint32_t value)
{
  return value & 0xffffff;
}

uint32_t signed_24(uint32_t value)
{
  return (low_24(value) ^ 0x800000) - 0x800000;
}

// Each byte of `selectors` picks one of the eight bytes, or the sign of a half, or 0x00, or 0xff.
uint32_t permute_bytes(uint32_t high, uint32_t low, uint32_t selectors)
{
  const uint64_t bytes = uint64_t{high} << 32 | low;
  uint32_t result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const uint32_t selector = selectors >> shift & 0xff;
    uint64_t byte = selector == 12 ? 0 : 0xff;
    if (selector < 8) {
      byte = bytes >> (8 * selector) & 0xff;
    } else if (selector < 12) {
      byte *= bytes >> (16 * (selector - 8) + 15) & 1;
    }
    result |= static_cast<uint32_t>(byte) << shift;
  }
  return result;
}

void define_lane_bits(OpcodeTable& table)
{
  using Word = uint32_t;
  each_lane(table, "v_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32",
            [](Word a) { return a; });
  each_lane(table, "v_mov_b64", [](uint64_t a) { return a; });
  each_lane(table, "v_mov_b16", [](uint16_t a) { return a; });
  each_lane(table, "v_not_b32", [](Word a) { return ~a; });
  each_lane(table, "v_and_b32", [](Word a, Word b) { return a & b; });
  each_lane(table, "v_and_b16", [](uint16_t a, uint16_t b) -> uint16_t { return a & b; });
  each_lane(table, "v_or_b32", [](Word a, Word b) { return a | b; });
  each_lane(table, "v_xor_b32", [](Word a, Word b) { return a ^ b; });
  each_lane(table, "v_or3_b32", [](Word a, Word b, Word c) { return a | b | c; });
  each_lane(table, "v_and_or_b32", [](Word a, Word b, Word c) { return (a & b) | c; });
  each_lane(table, "v_lshlrev_b32", [](Word shift, Word a) { return a << shift % 32; });
  each_lane(table, "v_lshrrev_b32", [](Word shift, Word a) { return a >> shift % 32; });
  each_lane(table, "v_ashrrev_i32", [](Word shift, int32_t a) { return a >> shift % 32; });
  each_lane(table, "v_lshlrev_b64", [](Word shift, uint64_t a) { return a << shift % 64; });
  each_lane(table, "v_lshrrev_b64", [](Word shift, uint64_t a) { return a >> shift % 64; });
  each_lane(table, "v_lshl_or_b32", [](Word a, Word shift, Word c) { return a << shift % 32 | c; });
  each_lane(table, "v_bfe_u32",
            [](Word a, Word offset, Word width) { return a >> offset % 32 & ((1U << width % 32) - 1); });
  each_lane(table, "v_perm_b32", permute_bytes);
  each_lane(table, "v_pack_b32_f16",
            [](Half low, Half high) { return static_cast<Word>(to_bits(high) << 16 | to_bits(low)); });
}

void define_lane_integers(OpcodeTable& table)
{
  using Word = uint32_t;
  each_lane(table, "v_add_nc_u32", [](Word a, Word b) { return a + b; });
  each_lane(table, "v_sub_nc_u32", [](Word a, Word b) { return a - b; });
  each_lane(table, "v_subrev_nc_u32", [](Word a, Word b) { return b - a; });
  each_lane(table, "v_add3_u32", [](Word a, Word b, Word c) { return a + b + c; });
  each_lane(table, "v_add_lshl_u32", [](Word a, Word b, Word shift) { return (a + b) << shift % 32; });
  each_lane(table, "v_lshl_add_u32", [](Word a, Word shift, Word c) { return (a << shift % 32) + c; });
  each_lane(table, "v_lshl_add_u64", [](uint64_t a, Word shift, uint64_t c) { return (a << shift % 8) + c; });
  each_lane(table, "v_mul_lo_u32", [](Word a, Word b) { return a * b; });
  each_lane(table, "v_mul_hi_u32", [](Word a, Word b) { return static_cast<Word>(uint64_t{a} * b >> 32); });
  each_lane(table, "v_mul_u32_u24", [](Word a, Word b) { return low_24(a) * low_24(b); });
  each_lane(table, "v_mul_i32_i24", [](Word a, Word b) { return signed_24(a) * signed_24(b); });
  each_lane(table, "v_mad_u32_u24", [](Word a, Word b, Word c) { return (low_24(a) * low_24(b)) + c; });
  each_lane(table, "v_min_u32", [](Word a, Word b) { return std::min(a, b); });
  each_lane(table, "v_max_u32", [](Word a, Word b) { return std::max(a, b); });
  each_lane(table, "v_min_i32", [](int32_t a, int32_t b) { return std::min(a, b); });
  each_lane(table, "v_max_i32", [](int32_t a, int32_t b) { return std::max(a, b); });
  each_lane(table, "v_min3_u32", [](Word a, Word b, Word c) { return std::min({a, b, c}); });
  each_lane(table, "v_med3_u32",
            [](Word a, Word b, Word c) { return std::clamp(c, std::min(a, b), std::max(a, b)); });
}

void define_lane_reals(OpcodeTable& table)
{
  each_lane(table, "v_add_f16", [](Half a, Half b) -> Half { return a + b; });
  each_lane(table, "v_mul_f16", [](Half a, Half b) -> Half { return a * b; });
  each_lane(table, "v_fma_f16 v_fmac_f16",
            [](Half a, Half b, Half c) { return static_cast<Half>(std::fmaf(a, b, c)); });
  each_lane(table, "v_add_f32", [](float a, float b) { return a + b; });
  each_lane(table, "v_sub_f32", [](float a, float b) { return a - b; });
  each_lane(table, "v_mul_f32", [](float a, float b) { return a * b; });
  each_lane(table, "v_add_f64", [](double a, double b) { return a + b; });
  each_lane(table, "v_mul_f64", [](double a, double b) { return a * b; });
  each_lane(table, "v_rcp_f32 v_rcp_iflag_f32", [](float a) { return 1 / a; });
  each_lane(table, "v_cvt_f16_f32", [](float a) { return static_cast<Half>(a); });
  each_lane(table, "v_cvt_f32_f16", [](Half a) { return static_cast<float>(a); });
  each_lane(table, "v_cvt_f32_u32", [](uint32_t a) { return static_cast<float>(a); });
  each_lane(table, "v_cvt_u32_f32", [](float a) {
    constexpr double largest = std::numeric_limits<uint32_t>::max();
    return a > 0 ? static_cast<uint32_t>(std::min<double>(a, largest)) : 0;
  });
}

} // namespace

void define_vector_arithmetic(OpcodeTable& table)
{
  define_lane_bits(table);
  define_lane_integers(table);
  define_lane_reals(table);

  table.define("v_readfirstlane_b32", [](Wave& wave, const Instruction& instruction) {
    const auto lane = static_cast<size_t>(std::countr_zero(wave.active())) % most_lanes;
    wave.set_uniform_bits(instruction.operands[0], wave.bits_as<uint32_t>(instruction.operands[1])[lane]);
  });
}

} // namespace rocm_doctor::sim
