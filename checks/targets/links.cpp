#include "checks/targets/links.hpp"

#include "loader/search.hpp"
#include "rocm_doctor/path.hpp"
#include "rocm_doctor/text.hpp"

#include <algorithm>

namespace rocm_doctor {

bool Links::needs(const Links& library) const
{
  return contains(needed, file_name(library.path)) || (library.soname && contains(needed, *library.soname));
}

Result<Links> read_links(const Host& host, const std::string& path)
{
  const Result<ElfFile> elf = ElfFile::open(host, path);
  if (!elf) {
    return fail(elf.error());
  }
  const ElfLinking& linking = elf->linking();
  if (!linking.is_native || linking.type == ElfType::other) {
    return fail(Cause::malformed,
                linking.is_native ? "is neither a program nor a shared library"
                                  : "is built for " + linking.machine,
                path);
  }
  return Links{.path = path,
               .soname = linking.soname,
               .needed = linking.needs,
               .is_program = linking.type == ElfType::program};
}

std::vector<std::string> linked_with(const Context& context, const std::string& path)
{
  struct Member {
    std::string path;
    const Object* object = nullptr;
    std::vector<std::string> inherited_rpath;
  };
  ObjectStore store(context.host);
  const Object* first = store.at(path).value_or(nullptr);
  if (first == nullptr) {
    return {};
  }
  LibrarySearch search(store, context.subject,
                       first->linking.interpreter.value_or(std::string(standard_interpreter)));
  std::vector<Member> members = {{path, first}};
  std::vector<std::string> names;
  std::vector<std::string> linked;
  for (std::size_t index = 0; index < members.size() && !context.deadline.has_passed(); ++index) {
    Member member = members[index];
    const ElfLinking& linking = member.object->linking;
    SearchPaths paths{.library_path = search.library_path(parent_of(path))};
    if (linking.runpath) {
      paths.runpath = search.expand_list(*linking.runpath, parent_of(member.path));
    } else {
      paths.rpath = search.expand_list(linking.rpath.value_or(""), parent_of(member.path));
      paths.rpath.insert(paths.rpath.end(), member.inherited_rpath.begin(), member.inherited_rpath.end());
      member.inherited_rpath = paths.rpath;
    }
    for (const std::string& name : linking.needs) {
      if (contains(names, name)) {
        continue;
      }
      names.push_back(name);
      const std::optional<FoundLibrary> found = search.find(name, paths).found;
      linked.push_back(found ? found->path : name);
      if (found && !is_rocm_library(name)) {
        members.push_back({found->path, found->object, member.inherited_rpath});
      }
    }
  }
  return linked;
}

bool is_rocm_library(std::string_view path)
{
  const std::string_view name = file_name(path);
  return std::ranges::any_of(
      split_words("libamdhip64 libhsa-runtime64 libamd_comgr libamdocl libhiprtc librocblas "
                  "libhipblas libMIOpen librccl librocfft libhipfft librocsolver libhipsolver "
                  "librocsparse libhipsparse librocrand libhiprand libmigraphx"),
      [&](const std::string& start) { return name.starts_with(start); });
}

bool is_shared_object_name(std::string_view path)
{
  const std::string_view name = file_name(path);
  const std::size_t mark = name.rfind(".so.");
  return name.ends_with(".so") || (mark != std::string_view::npos && mark + 4 < name.size() &&
                                   name[mark + 4] >= '0' && name[mark + 4] <= '9');
}

} // namespace rocm_doctor
