#include "formats/elf_symbols.hpp"
#include "formats/elf_tables.hpp"

namespace rocm_doctor {

bool ElfSymbols::defines(const std::string& name, std::string_view version) const
{
  return defines(ElfImport{.name = name, .version = version, .hash = gnu_hash_of(name)});
}

bool ElfSymbols::defines(const ElfImport& wanted) const
{
  return gnu_table_.empty() ? sysv_table_has(wanted) : gnu_table_has(wanted);
}

bool ElfSymbols::gnu_table_has(const ElfImport& wanted) const
{
  const auto header = record_at<GnuHashHeader>(gnu_table_, 0);
  const auto bloom =
      record_at<std::uint64_t>(gnu_table_, 2 + ((wanted.hash / 64) & (header.bloom_words - 1)));
  const std::uint32_t second_hash = wanted.hash >> (header.bloom_shift % 32);
  if (((bloom >> (wanted.hash % 64)) & (bloom >> (second_hash % 64)) & 1U) == 0 || header.buckets == 0) {
    return false;
  }
  std::size_t index =
      record_at<std::uint32_t>(gnu_table_, header.buckets_at() + wanted.hash % header.buckets);
  for (; index != 0 && index >= header.first_hashed && index < count_; ++index) {
    const auto hash = record_at<std::uint32_t>(gnu_table_, header.hashes_at() + index - header.first_hashed);
    if ((hash | 1U) == (wanted.hash | 1U) && satisfies(index, wanted)) {
      return true;
    }
    if (hash % 2 != 0) {
      break;
    }
  }
  return false;
}

bool ElfSymbols::sysv_table_has(const ElfImport& wanted) const
{
  const std::size_t buckets = record_at<std::uint32_t>(sysv_table_, 0);
  if (buckets == 0) {
    return false;
  }
  const std::size_t hash = elf_hash(wanted.name.data()); // NOLINT(*-stringview-data-usage)
  std::size_t index = record_at<std::uint32_t>(sysv_table_, 2 + hash % buckets);
  for (std::size_t steps = count_; index != 0 && steps > 0; --steps) {
    if (satisfies(index, wanted)) {
      return true;
    }
    index = record_at<std::uint32_t>(sysv_table_, 2 + buckets + index);
  }
  return false;
}

// A definition without a version serves any import. An import without one takes the default version
// or the oldest, but no other hidden one.
bool ElfSymbols::satisfies(std::size_t index, const ElfImport& wanted) const
{
  const auto symbol = record_at<Elf64_Sym>(symbols_, index);
  if (!by_hash_alone_ && (symbol.st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol.st_info) == STB_LOCAL ||
                          text_at(symbol.st_name) != wanted.name)) {
    return false;
  }
  const auto marked = record_at<Elf64_Versym>(version_indexes_, index);
  const std::size_t slot = marked & version_index_mask;
  const bool hidden = (marked & hidden_version) != 0;
  if (wanted.version.empty()) {
    return !hidden || slot <= 2;
  }
  const std::string_view version = slot < versions_.size() ? versions_[slot].name : "";
  return version.empty() ? !hidden : version == wanted.version;
}

} // namespace rocm_doctor
