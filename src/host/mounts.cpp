// A line of /proc/PID/mountinfo:
//
//   ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAG...] - TYPE SOURCE SUPERBLOCK-OPTIONS

#include "host/mounts.hpp"

#include "rocm_doctor/path.hpp"
#include "rocm_doctor/text.hpp"

namespace rocm_doctor {
namespace {

std::optional<Mount> parse_mount(std::string_view line)
{
  const std::vector<std::string> mount_fields = split_words(before(line, " - "));
  const std::vector<std::string> superblock_fields = split_words(after(line, " - "));
  if (mount_fields.size() < 6 || superblock_fields.empty()) {
    return std::nullopt;
  }
  const std::vector<std::string> options = split(mount_fields[5] + "," + superblock_fields.back(), ',');
  Mount mount{.point = replace_all(mount_fields[4], "\\040", " "),
              .type = superblock_fields.front(),
              .read_only = contains(options, "ro"),
              .without_devices = contains(options, "nodev")};
  for (const std::string& option : options) {
    if (const auto kibibytes = parse_unsigned(before(after(option, "="), "k"));
        kibibytes && option.starts_with("size=") && option.ends_with('k')) {
      mount.size_bytes = *kibibytes << 10U;
    }
  }
  return mount;
}

} // namespace

std::optional<Mount> mount_holding(const Host& host, const Subject& subject, const std::string& path)
{
  const std::string real = host.real_path(path).value_or(path);
  std::optional<Mount> holder;
  for (const std::string& line : split_lines(host.read(subject.proc_folder + "/mountinfo").value_or(""))) {
    std::optional<Mount> mount = parse_mount(line);
    // Of two on one point, the later covers the earlier.
    if (mount && is_inside(real, mount->point) && (!holder || mount->point.size() >= holder->point.size())) {
      holder = std::move(mount);
    }
  }
  return holder;
}

} // namespace rocm_doctor
