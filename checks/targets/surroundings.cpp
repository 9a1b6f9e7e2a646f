// The bare command: the system's ROCm, the active Python environment, one in the current folder, and
// other applications to point at.

#include "checks/targets/layouts/layouts.hpp"
#include "rocm_doctor/path.hpp"
#include "rocm_doctor/text.hpp"

#include <algorithm>

namespace rocm_doctor {
namespace {

class Surroundings {
public:
  explicit Surroundings(const Context& context) : context_(context) {}

  void add(TargetPlan plan, TargetRole role)
  {
    if (!is_known(plan.target.path)) {
      plan.target.role =
          role == TargetRole::found && is_unsafe_for_root(context_.host, plan) ? TargetRole::nearby : role;
      plans_.push_back(std::move(plan));
    }
  }

  // An environment that has nothing to do with GPUs is not worth a word.
  bool add_python(const std::string& interpreter, TargetRole role)
  {
    Result<TargetPlan> plan = plan_python(context_, interpreter);
    if (!plan || !(plan->target.uses_rocm || plan->target.label)) {
      return false;
    }
    add(std::move(*plan), role);
    return true;
  }

  bool is_known(const std::string& path) const
  {
    const Result<FileStatus> status = context_.host.status(path);
    return status && std::ranges::any_of(plans_, [&](const TargetPlan& plan) {
             return status->is_same_file(context_.host.status(plan.target.path).value_or(FileStatus{}));
           });
  }

  // Where nothing else uses ROCm, an application that brings its own is what the user came about.
  std::vector<TargetPlan> finish()
  {
    const auto uses_rocm = [](const TargetPlan& plan) { return plan.target.uses_rocm; };
    const auto first = std::ranges::find_if(plans_, uses_rocm);
    if (first != plans_.end() && first->target.role == TargetRole::noticed) {
      first->target.role = TargetRole::nearby;
    }
    return std::move(plans_);
  }

private:
  const Context& context_;
  std::vector<TargetPlan> plans_;
};

std::optional<std::string> active_interpreter(const Context& context)
{
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::string prefix = context.subject.environment.get(variable).value_or("");
    if (auto interpreter = prefix.starts_with('/') ? interpreter_in(context.host, prefix) : std::nullopt) {
      return interpreter;
    }
  }
  return find_command(context.host, context.subject, "python3");
}

// Others may own a link or replace it, so the names on the way count as well as the file reached.
bool is_writable_by_others(const Host& host, const std::string& path)
{
  constexpr std::uint32_t sticky = 01000;
  for (std::string place = path;; place = parent_of(place)) {
    if (const Result<FileStatus> status = host.link_status(place)) {
      const std::uint32_t foreign_writers = status->gid == 0 ? 0002 : 0022;
      const bool is_shielded = status->type == FileType::link ||
                               (status->type == FileType::folder && (status->mode & sticky) != 0);
      if (status->uid != 0 || (!is_shielded && (status->mode & foreign_writers) != 0)) {
        return true;
      }
    }
    if (place == parent_of(place)) {
      return false;
    }
  }
}

// Root in a user namespace has no more rights than the user who made it.
bool runs_as_root(const Host& host)
{
  const std::optional<Identity> identity = Identity::parse(host.read("/proc/self/status").value_or(""));
  const std::vector<std::string> map = split_words(host.read("/proc/self/uid_map").value_or(""));
  return (identity ? identity->uid == 0 : host.is_live()) && (map.size() < 2 || map[1] == "0");
}

} // namespace

bool is_unsafe_for_root(const Host& host, const TargetPlan& plan)
{
  std::vector<std::string> paths = {plan.target.path};
  for (const ProcessPlan& process : plan.processes) {
    for (const ProcessPlan::Step& step : process.steps) {
      paths.push_back(step.path);
    }
  }
  return runs_as_root(host) && std::ranges::any_of(paths, [&](const std::string& path) {
           return is_writable_by_others(host, path) ||
                  is_writable_by_others(host, host.real_path(path).value_or(path));
         });
}

std::vector<TargetPlan> plan_surroundings(const Context& context)
{
  const Host& host = context.host;
  Surroundings surroundings(context);
  if (const std::optional<std::string> interpreter = active_interpreter(context)) {
    surroundings.add_python(*interpreter, TargetRole::found);
  }
  const std::optional<Install> system = system_install(context);
  if (system) {
    surroundings.add(plan_install(host, *system), TargetRole::found);
  }

  TargetRole role = TargetRole::nearby;
  for (const std::string& folder : environments_in(host, context.subject.working_folder)) {
    if (surroundings.is_known(folder) || surroundings.add_python(*interpreter_in(host, folder), role)) {
      role = TargetRole::noticed;
    }
  }
  for (const char* name : {"ollama", "llama-server", "julia"}) {
    Result<TargetPlan> plan = plan_file(context, find_command(host, context.subject, name).value_or(""));
    if (plan && plan->target.uses_rocm) {
      surroundings.add(std::move(*plan), TargetRole::noticed);
    }
  }
  const std::string used = system ? host.real_path(system->library_folder).value_or("") : "";
  for (const Install& install : installs_in_opt(host)) {
    if (host.real_path(install.library_folder) != used) {
      surroundings.add(plan_install(host, install), TargetRole::noticed);
    }
  }
  return surroundings.finish();
}

} // namespace rocm_doctor
