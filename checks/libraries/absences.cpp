// Why a name does not resolve. The loader's own search has failed, so this one looks wherever ROCm is
// commonly put.

#include "checks/libraries/components.hpp"
#include "checks/libraries/faults.hpp"
#include "rocm_doctor/path.hpp"
#include "rocm_doctor/text.hpp"

#include <algorithm>

namespace rocm_doctor {
namespace {

// What ldconfig would cache. Every distribution's ld.so.conf includes this one folder.
std::vector<std::string> configured_folders(const Host& host)
{
  std::vector<std::string> files = host.glob("/etc/ld.so.conf.d/*.conf");
  files.emplace_back("/etc/ld.so.conf");
  std::vector<std::string> folders;
  for (const std::string& file : files) {
    for (const std::string& line : split_lines(host.read(file).value_or(""))) {
      if (const std::string_view folder = trim(before(line, "#")); folder.starts_with('/')) {
        add_once(folders, normal_path(folder));
      }
    }
  }
  return folders;
}

// The likeliest first.
std::vector<std::string> likely_folders(const ExaminedProcess& process, std::optional<int> needed_by)
{
  const Host& host = process.host();
  std::vector<std::string> patterns;
  for (std::optional<int> index = needed_by; index; index = process.member(*index).needed_by) {
    const std::string& origin = process.member(*index).origin;
    patterns.insert(patterns.end(), {origin, origin + "/lib", parent_of(origin) + "/lib"});
    if (contains(origin, "/site-packages/")) {
      patterns.push_back(std::string(before(origin, "/site-packages/")) + "/site-packages/_rocm_sdk_*/lib");
    }
  }
  const std::vector<std::string> configured = configured_folders(host);
  patterns.insert(patterns.end(), configured.begin(), configured.end());
  const Environment& environment = process.image.search().subject().environment;
  for (const std::string& top :
       {environment.get("ROCM_PATH").value_or("/opt/rocm"), std::string("/opt/rocm*")}) {
    for (const char* below : {"/lib*", "/*/lib", "/lib/*/lib", "/core*/lib/*/lib"}) {
      patterns.push_back(top + below);
    }
  }
  patterns.insert(patterns.end(), {"/opt/amdgpu/lib64", "/opt/amdgpu/lib/*-gnu", "/usr/local/lib",
                                   "/usr/local/lib64", "/usr/lib64"});

  std::vector<std::string> folders;
  for (const std::string& pattern : patterns) {
    std::vector<std::string> matches = host.glob(pattern);
    std::ranges::reverse(matches); // the newest release first
    for (const std::string& folder : matches) {
      add_once(folders, normal_path(folder));
    }
  }
  LibrarySearch& search = process.image.search();
  for (const auto& searched : {search.library_path("/"), search.interpreter().default_folders}) {
    for (const std::string& folder : searched) {
      add_once(folders, folder);
    }
  }
  return folders;
}

struct NearMiss {
  Absence state = Absence::missing;
  std::string path;
  const Object* object = nullptr;
};

NearMiss closest_file(const ExaminedProcess& process, const UnresolvedName& unresolved)
{
  const std::string& name = unresolved.name;
  const std::string start = std::string(before(name, ".so")) + ".so.";
  NearMiss closest;
  for (const std::string& folder : likely_folders(process, unresolved.needed_by)) {
    for (const FolderEntry& entry : process.host().list(folder).value_or(std::vector<FolderEntry>{})) {
      if (entry.name != name && (major_of(name).empty() || !entry.name.starts_with(start))) {
        continue;
      }
      const std::string path = join_path(folder, entry.name);
      const Result<const Object*>& object = process.store().at(path);
      if (!object || !(*object)->linking.is_native) {
        continue;
      }
      const std::string soname = (*object)->linking.soname.value_or(entry.name);
      if (entry.name == name && (major_of(name).empty() || major_of(soname) == major_of(name))) {
        return {Absence::off_path, path, *object};
      }
      if (soname == name) {
        closest = {Absence::unlinked, path, *object};
      } else if (closest.state == Absence::missing) {
        closest = {Absence::wrong_major, path, *object};
      }
    }
  }
  return closest;
}

// `beside` is a file that came the way in which the library should have come.
std::optional<std::string> package_for(std::string_view name, std::string_view beside, Family family)
{
  const KnownLibrary* known = known_library(library_stem(name));
  if (major_of(name).empty()) {
    return std::nullopt;
  }
  std::string package;
  if (known != nullptr && (family == Family::arch || (known->is_rocm && beside.starts_with("/opt/rocm")))) {
    package = known->package;
  } else if (family == Family::fedora || family == Family::suse) {
    package = std::string(name) + "()(64bit)";
  } else if (family == Family::debian && known != nullptr && !known->debian.empty()) {
    package = known->debian + std::string(major_of(name));
  }
  return package.empty() ? std::nullopt : std::optional(package);
}

void blame_file(MissingLibrary& missing, const Error& error, const Host& host, Family family)
{
  missing.state = error.cause == Cause::denied ? Absence::unreadable : Absence::corrupt;
  missing.found = error.path;
  missing.detail = error.detail;
  missing.supplier = supplier_of(host, error.path);
  missing.package = package_for(file_name(missing.name), error.path, family);
}

void add_near_miss(MissingLibrary& missing, const NearMiss& closest, const ExaminedProcess& process)
{
  const std::string folder = parent_of(closest.path);
  const bool is_uncached =
      closest.state == Absence::off_path && contains(configured_folders(process.host()), folder);
  missing.state = is_uncached ? Absence::uncached : closest.state;
  missing.found = closest.path;
  missing.found_release = process.identifier.identify(*closest.object).release;
  if (closest.state == Absence::off_path) {
    const std::string list = process.image.search().subject().environment.get("LD_LIBRARY_PATH").value_or("");
    missing.library_path = list.empty() ? folder : list + ":" + folder;
  }
}

} // namespace

std::optional<MissingLibrary> explain_absence(const ExaminedProcess& process,
                                              const UnresolvedName& unresolved, Family family)
{
  const Lookup& lookup = unresolved.lookup;
  if (lookup.unseen) {
    return std::nullopt;
  }
  MissingLibrary missing{.name = unresolved.name, .wanted_release = releases_with(unresolved.name)};
  if (unresolved.needed_by) {
    missing.needed_by = process.member(*unresolved.needed_by).path;
  }
  const std::string beside = missing.needed_by.value_or(unresolved.name);
  missing.supplier = supplier_of(process.host(), beside);
  missing.package = package_for(file_name(unresolved.name), beside, family);

  // A wheel's libraries go by bare names, for which no file from elsewhere is meant.
  const bool is_bundled = missing.supplier == Supplier::wheel && major_of(unresolved.name).empty();
  const bool may_lie_elsewhere = !lookup.damaged && !is_bundled && !contains(unresolved.name, "/");
  const NearMiss closest = may_lie_elsewhere ? closest_file(process, unresolved) : NearMiss{};
  const auto is_broken = [&](const Error& error) {
    return error.cause != Cause::malformed || closest.state != Absence::off_path;
  };
  if (lookup.damaged) {
    blame_file(missing, *lookup.damaged, process.host(), family);
  } else if (const auto broken = std::ranges::find_if(lookup.passed_over, is_broken);
             broken != lookup.passed_over.end()) {
    blame_file(missing, *broken, process.host(), family);
  } else if (closest.object != nullptr) {
    add_near_miss(missing, closest, process);
  }
  return missing;
}

std::vector<MissingLibrary> find_unfit_members(const ExaminedProcess& process, Family family)
{
  std::vector<MissingLibrary> unfit;
  for (const Member& member : process.image.members()) {
    for (const auto& [name, index] : member.dependencies) {
      if (!index || !process.identity(*index).is_rocm || major_of(name).empty()) {
        continue;
      }
      const Member& provider = process.member(*index);
      const std::string soname = provider.object->linking.soname.value_or(name);
      if (!major_of(soname).empty() && major_of(soname) != major_of(name)) {
        unfit.push_back({.name = name,
                         .needed_by = member.path,
                         .state = Absence::disguised,
                         .found = provider.path,
                         .found_release = process.identity(*index).release,
                         .detail = "is really " + soname,
                         .wanted_release = releases_with(name),
                         .supplier = supplier_of(process.host(), member.path)});
      }
    }
  }
  for (const auto& [index, error] : process.bindings.unreadable) {
    if (error.cause == Cause::malformed) {
      const std::string& path = process.member(index).path;
      unfit.push_back({.name = std::string(file_name(path))});
      blame_file(unfit.back(), {error.cause, error.detail, path}, process.host(), family);
    }
  }
  return unfit;
}

} // namespace rocm_doctor
