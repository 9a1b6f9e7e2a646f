#include "formats/ld_cache.hpp"

#include "formats/byte_reader.hpp"

#include <algorithm>

namespace rocm_doctor {
namespace {

constexpr std::string_view old_cache_magic = "ld.so-1.7.0";
constexpr std::string_view new_cache_magic = "glibc-ld.so.cache1.1";
constexpr std::uint32_t glibc_x86_64_kind = 0x0303;
constexpr std::size_t max_cached_path_bytes = 4096; // PATH_MAX

std::string_view without_old_cache(std::string_view bytes)
{
  if (!bytes.starts_with(old_cache_magic)) {
    return bytes;
  }
  ByteReader reader(bytes);
  reader.seek(old_cache_magic.size() + 1);
  const std::uint64_t end = 16 + 12 * std::uint64_t{reader.u32()};
  reader.seek((end + 7) / 8 * 8);
  return reader.bytes(reader.left());
}

} // namespace

Result<std::vector<LdCacheEntry>> parse_ld_cache(std::string_view bytes)
{
  bytes = without_old_cache(bytes);
  ByteReader reader(bytes);
  if (reader.bytes(new_cache_magic.size()) != new_cache_magic) {
    return fail(Cause::malformed, "is not a loader cache");
  }
  const std::uint32_t count = reader.u32();
  reader.skip(24);
  ByteReader strings(bytes);
  const auto next_text = [&] {
    strings.seek(reader.u32());
    return strings.c_string();
  };
  std::vector<LdCacheEntry> entries;
  for (std::uint32_t index = 0; index < count && reader.ok(); ++index) {
    const std::uint32_t kind = reader.u32();
    LdCacheEntry entry{.name = next_text(), .path = next_text()};
    if (std::max(entry.name.size(), entry.path.size()) > max_cached_path_bytes) {
      return fail(Cause::malformed, "has a path of over 4096 bytes");
    }
    reader.skip(4);
    entry.needs_cpu_features = reader.u64() != 0;
    if (kind == glibc_x86_64_kind) {
      entries.push_back(entry);
    }
  }
  if (!reader.ok() || !strings.ok()) {
    return fail(Cause::malformed, "is cut short");
  }
  return entries;
}

} // namespace rocm_doctor
