#include "formats/gpu_code/code_object.hpp"

#include "formats/byte_reader.hpp"

#include <elf.h>

namespace rocm_doctor {
namespace {

struct NumberedProcessor {
  std::uint8_t number;
  std::string_view name;
};

// clang-format off
constexpr NumberedProcessor numbered_processors[] = {
    {0x20, "gfx600"}, {0x21, "gfx601"}, {0x3A, "gfx602"}, {0x22, "gfx700"}, {0x23, "gfx701"},
    {0x24, "gfx702"}, {0x25, "gfx703"}, {0x26, "gfx704"}, {0x3B, "gfx705"}, {0x28, "gfx801"},
    {0x29, "gfx802"}, {0x2A, "gfx803"}, {0x3C, "gfx805"}, {0x2B, "gfx810"}, {0x2C, "gfx900"},
    {0x2D, "gfx902"}, {0x2E, "gfx904"}, {0x2F, "gfx906"}, {0x30, "gfx908"}, {0x31, "gfx909"},
    {0x3F, "gfx90a"}, {0x32, "gfx90c"}, {0x40, "gfx940"}, {0x4B, "gfx941"}, {0x4C, "gfx942"},
    {0x4F, "gfx950"}, {0x33, "gfx1010"}, {0x34, "gfx1011"}, {0x35, "gfx1012"}, {0x42, "gfx1013"},
    {0x36, "gfx1030"}, {0x37, "gfx1031"}, {0x38, "gfx1032"}, {0x39, "gfx1033"}, {0x3E, "gfx1034"},
    {0x3D, "gfx1035"}, {0x45, "gfx1036"}, {0x41, "gfx1100"}, {0x46, "gfx1101"}, {0x47, "gfx1102"},
    {0x44, "gfx1103"}, {0x43, "gfx1150"}, {0x4A, "gfx1151"}, {0x55, "gfx1152"}, {0x58, "gfx1153"},
    {0x48, "gfx1200"}, {0x4E, "gfx1201"}, {0x49, "gfx1250"}, {0x5A, "gfx1251"},
    {0x51, "gfx9-generic"}, {0x5F, "gfx9-4-generic"}, {0x52, "gfx10-1-generic"},
    {0x53, "gfx10-3-generic"}, {0x54, "gfx11-generic"}, {0x59, "gfx12-generic"},
};
// clang-format on

std::optional<bool> mode_in(std::uint32_t two_bits)
{
  return two_bits >= 2 ? std::optional(two_bits == 3) : std::nullopt;
}

} // namespace

Result<CodeObjectHeader> read_code_object_header(std::string_view bytes)
{
  ByteReader reader(bytes);
  const std::string_view identity = reader.bytes(EI_NIDENT);
  reader.seek(offsetof(Elf64_Ehdr, e_machine));
  const std::uint16_t machine = reader.u16();
  reader.seek(offsetof(Elf64_Ehdr, e_shoff));
  const std::uint64_t sections_offset = reader.u64();
  const std::uint32_t flags = reader.u32();
  reader.seek(offsetof(Elf64_Ehdr, e_shnum));
  const std::uint16_t sections = reader.u16();
  if (!reader.ok() || bytes.size() < code_object_header_bytes) {
    return fail(Cause::malformed, "is cut short");
  }
  if (!identity.starts_with(ELFMAG) || machine != EM_AMDGPU || sections_offset > INT64_MAX) {
    return fail(Cause::malformed, "is not AMD GPU code");
  }

  CodeObjectHeader header{.version = static_cast<unsigned char>(identity[EI_ABIVERSION]) + 2,
                          .end = sections_offset + sections * sizeof(Elf64_Shdr)};
  for (const auto& [number, name] : numbered_processors) {
    if (number == (flags & 0xFFU)) {
      header.target.processor = name;
    }
  }
  if (header.version >= 4) {
    header.target.xnack = mode_in(flags >> 8U & 3U);
    header.target.sramecc = mode_in(flags >> 10U & 3U);
  }
  return header;
}

std::optional<std::uint8_t> processor_number(std::string_view processor)
{
  for (const auto& [number, name] : numbered_processors) {
    if (name == processor) {
      return number;
    }
  }
  return std::nullopt;
}

} // namespace rocm_doctor
