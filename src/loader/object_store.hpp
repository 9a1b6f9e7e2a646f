#pragma once

#include "formats/elf_symbols.hpp"

#include <map>

namespace rocm_doctor {

// One ELF file, by whatever path it is reached.
struct Object {
  std::string first_path;
  ElfLinking linking;
};

// Parses each file once, however many load sets hold it. It keeps no file open.
class ObjectStore {
public:
  explicit ObjectStore(const Host& host) : host_(&host) {}

  const Host& host() const { return *host_; }
  // Paths to one inode give one object, which lives as long as the store.
  const Result<const Object*>& at(const std::string& path);
  const Result<ElfSymbols>& symbols_of(const Object& object);
  // Reads the symbols of these on two threads, so that `symbols_of` has them at hand.
  void read_ahead(std::vector<const Object*> objects);

private:
  Result<const Object*> parse(const std::string& path);
  Result<ElfSymbols> read_symbols(const Object& object) const;

  const Host* host_;
  std::map<std::string, Result<const Object*>> by_path_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Object> by_inode_;
  std::map<const Object*, Result<ElfSymbols>> symbols_;
};

} // namespace rocm_doctor
