#include "host/subject.hpp"

#include "host/accounts.hpp"
#include "host/process_status.hpp"
#include "rocm_doctor/text.hpp"

#include <algorithm>
#include <climits>
#include <unistd.h>

namespace rocm_doctor {
namespace {

constexpr std::uint64_t capability_dac_override = 1U << 1U;

std::vector<std::uint32_t> ids_in(std::string_view text)
{
  std::vector<std::uint32_t> ids;
  for (const std::string& word : split_words(text)) {
    if (const auto id = parse_unsigned(word)) {
      ids.push_back(static_cast<std::uint32_t>(*id));
    }
  }
  return ids;
}

// For a machine without /proc.
Identity identity_by_system_calls()
{
  Identity identity{.uid = ::geteuid(), .gid = ::getegid(), .overrides_modes = ::geteuid() == 0};
  identity.groups.resize(std::max(::getgroups(0, nullptr), 0));
  const int count = ::getgroups(static_cast<int>(identity.groups.size()), identity.groups.data());
  identity.groups.resize(std::max(count, 0));
  return identity;
}

// The nearest ancestor that runs as this user: the shell that called sudo, with the groups of its login.
std::optional<Identity> identity_of_ancestor(const Host& host, std::uint32_t uid)
{
  constexpr int max_generations = 32;
  std::string status = host.read("/proc/self/status").value_or("");
  for (int generation = 0; generation < max_generations && !status.empty(); ++generation) {
    status = host.read("/proc/" + status_field(status, "PPid") + "/status").value_or("");
    if (std::optional<Identity> identity = Identity::parse(status); identity && identity->uid == uid) {
      return identity;
    }
  }
  return std::nullopt;
}

// Root can open everything, so judging root would pass a machine that works for nobody else.
void step_back_from_sudo(const Host& host, Subject& subject)
{
  const std::vector<std::uint32_t> caller = ids_in(subject.environment.get("SUDO_UID").value_or(""));
  if (!subject.identity || subject.identity->uid != 0 || caller.size() != 1 || caller.front() == 0) {
    return;
  }
  const Accounts accounts = Accounts::read(host);
  const User* user = accounts.user_with_id(caller.front());
  subject.identity = identity_of_ancestor(host, caller.front());
  if (!subject.identity && user != nullptr) {
    subject.identity = accounts.identity_at_login(*user);
  }
  subject.is_caller = false;
  subject.environment_seen = false;
  subject.under_sudo = true;
  subject.environment.set("USER", subject.environment.get("SUDO_USER").value_or(""));
  subject.environment.set("HOME",
                          user != nullptr ? user->home : subject.environment.get("SUDO_HOME").value_or(""));
}

Subject subject_in_tree(const Host& host)
{
  const Environment environment = Environment::parse(host.read("/proc/self/environ").value_or(""));
  const std::string by_shell = environment.get("PWD").value_or("");
  return {.environment = environment,
          .identity = Identity::parse(host.read("/proc/self/status").value_or("")),
          .working_folder =
              host.read_link("/proc/self/cwd").value_or(by_shell.starts_with('/') ? by_shell : "/"),
          .is_caller = false};
}

Subject this_process(const Host& host)
{
  Subject subject{.environment = Environment::of_this_process(),
                  .identity = Identity::parse(host.read("/proc/self/status").value_or(""))};
  if (!subject.identity) {
    subject.identity = identity_by_system_calls();
  }
  if (char folder[PATH_MAX]; ::getcwd(folder, sizeof folder) != nullptr) {
    subject.working_folder = folder;
  }
  return subject;
}

} // namespace

Environment Environment::parse(std::string_view block)
{
  Environment environment;
  for (const std::string& entry : split(block, '\0')) {
    const std::string_view name = before(entry, "=");
    if (!name.empty() && name.size() < entry.size()) {
      environment.variables_.push_back({std::string(name), std::string(after(entry, "="))});
    }
  }
  return environment;
}

Environment Environment::of_this_process()
{
  std::string block;
  for (char** entry = ::environ; entry != nullptr && *entry != nullptr; ++entry) {
    block.append(*entry).push_back('\0');
  }
  return parse(block);
}

std::optional<std::string> Environment::get(std::string_view name) const
{
  const auto found = std::ranges::find(variables_, name, &Variable::name);
  return found == variables_.end() ? std::nullopt : std::optional(found->value);
}

void Environment::set(std::string_view name, std::string_view value)
{
  Variable variable{std::string(name), std::string(value)};
  unset(variable.name);
  variables_.push_back(std::move(variable));
}

void Environment::unset(std::string_view name)
{
  std::erase_if(variables_, [&](const Variable& variable) { return variable.name == name; });
}

std::optional<Identity> Identity::parse(std::string_view status)
{
  std::vector<std::uint32_t> uids;
  std::vector<std::uint32_t> gids;
  std::optional<std::uint64_t> capabilities;
  Identity identity;
  for (const std::string& line : split_lines(status)) {
    const std::string_view key = before(line, ":");
    const std::string_view value = after(line, ":");
    if (key == "Uid") {
      uids = ids_in(value);
    } else if (key == "Gid") {
      gids = ids_in(value);
    } else if (key == "Groups") {
      identity.groups = ids_in(value);
    } else if (key == "CapEff") {
      capabilities = parse_unsigned(value, 16);
    }
  }
  if (uids.empty() || gids.empty()) {
    return std::nullopt;
  }
  // The last of the four is the one that file systems go by.
  identity.uid = uids.back();
  identity.gid = gids.back();
  identity.overrides_modes =
      capabilities ? (*capabilities & capability_dac_override) != 0 : identity.uid == 0;
  return identity;
}

bool Identity::holds(std::uint32_t group) const
{
  return group == gid || std::ranges::find(groups, group) != groups.end();
}

bool Identity::is_allowed(const FileStatus& file, std::uint32_t wanted) const
{
  const unsigned group_or_others = holds(file.gid) ? 3 : 0;
  const unsigned shift = file.uid == uid ? 6 : group_or_others;
  return overrides_modes || (file.mode >> shift & wanted) == wanted;
}

Subject calling_subject(const Host& host)
{
  Subject subject = host.is_live() ? this_process(host) : subject_in_tree(host);
  step_back_from_sudo(host, subject);
  return subject;
}

} // namespace rocm_doctor
