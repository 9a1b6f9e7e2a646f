#include "loader/object_store.hpp"

namespace rocm_doctor {

const Result<const Object*>& ObjectStore::at(const std::string& path)
{
  const auto known = by_path_.find(path);
  return known != by_path_.end() ? known->second : by_path_.emplace(path, parse(path)).first->second;
}

Result<const Object*> ObjectStore::parse(const std::string& path)
{
  Result<File> file = host_->open(path);
  if (!file) {
    return fail(file.error());
  }
  const std::pair inode(file->status().device, file->status().inode);
  if (const auto known = by_inode_.find(inode); known != by_inode_.end()) {
    return &known->second;
  }
  return ElfFile::open(std::move(*file)).map([&](const ElfFile& elf) -> const Object* {
    return &by_inode_.emplace(inode, Object{path, elf.linking()}).first->second;
  });
}

const Result<ElfSymbols>& ObjectStore::symbols_of(const Object& object)
{
  if (const auto known = symbols_.find(&object); known != symbols_.end()) {
    return known->second;
  }
  Result<ElfSymbols> symbols = ElfFile::open(*host_, object.first_path).and_then(ElfSymbols::read);
  return symbols_.emplace(&object, std::move(symbols)).first->second;
}

} // namespace rocm_doctor
