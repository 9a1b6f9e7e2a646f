#include "checks/checks.hpp"
#include "checks/context.hpp"
#include "checks/libraries/components.hpp"
#include "checks/libraries/recorder.hpp"
#include "rocm_doctor/facts/targets.hpp"
#include "rocm_doctor/text.hpp"

#include <algorithm>

namespace rocm_doctor {
namespace {

struct ProcessPlan {
  LoadSet set;
  std::vector<EntryPoint> entries;
};

// Incidental processes come last, so that a fault which they share is recorded for one that matters.
std::vector<ProcessPlan> plan_processes(const Facts& facts)
{
  const std::vector<Target> targets = facts.rows<Target>();
  std::vector<ProcessPlan> plans;
  for (const EntryPoint& entry : facts.rows<EntryPoint>()) {
    auto plan = std::ranges::find(plans, entry.process, [](const ProcessPlan& one) { return one.set.process; });
    if (plan == plans.end()) {
      const auto target = std::ranges::find(targets, entry.target, &Target::target);
      const KnownLibrary* known = known_library(library_stem(entry.path));
      const bool incidental = target != targets.end() && target->kind == TargetKind::install &&
                              entry.entry != Entry::program && (known == nullptr || !known->is_rocm);
      plan = plans.insert(plans.end(), {.set = {.process = entry.process, .target = entry.target, .incidental = incidental}});
    }
    plan->entries.push_back(entry);
  }
  std::ranges::stable_partition(plans, [](const ProcessPlan& plan) { return !plan.set.incidental; });
  return plans;
}

// Works processes out, sharing all that they have in common.
class ProcessLoader {
public:
  explicit ProcessLoader(const Context& context) : subject_(context.subject), store_(context.host), identifier_(context.host) {}

  ProcessImage load(const std::vector<EntryPoint>& entries)
  {
    std::vector<std::string> launcher_path;
    std::vector<std::string> mapped;
    for (const EntryPoint& entry : entries) {
      if (entry.library_path) {
        add_once(launcher_path, *entry.library_path);
      }
      if (entry.entry == Entry::mapped) {
        mapped.push_back(entry.path);
      }
    }
    const EntryPoint& first = entries.front();
    ProcessImage image(search_for(first), join(launcher_path, ":"), mapped);
    if (first.entry == Entry::program) {
      image.start(first.path);
    } else {
      image.start_with_library(first.path);
    }
    for (const EntryPoint& entry : entries) {
      if (&entry != &first) {
        open_entry(image, entry);
      }
    }
    open_late_libraries(image);
    return image;
  }

  LibraryIdentifier& identifier() { return identifier_; }

private:
  LibrarySearch& search_for(const EntryPoint& first)
  {
    std::string interpreter(standard_interpreter);
    if (const Result<const Object*>& object = store_.at(first.path); object && first.entry == Entry::program) {
      interpreter = (*object)->linking.interpreter.value_or(interpreter);
    }
    return searches_.try_emplace(interpreter, store_, subject_, interpreter).first->second;
  }

  // How a mapped file was opened is not known, so it gets the kindest flags. It may be gone by now.
  void open_entry(ProcessImage& image, const EntryPoint& entry)
  {
    if (entry.entry != Entry::mapped) {
      image.open(entry.path, entry.entry == Entry::open_global ? Visibility::global : Visibility::local);
    } else if (image.search().find(entry.path).found) {
      image.open(entry.path, Visibility::global, Binding::lazy);
    }
  }

  // HIP opens comgr at its first use, when the application has loaded all else.
  void open_late_libraries(ProcessImage& image)
  {
    for (int index = 0; index < static_cast<int>(image.members().size()); ++index) {
      if (const std::optional<std::string>& name = identifier_.identify(*image.members()[index].object).opens) {
        image.open(*name, Visibility::local, Binding::lazy, index);
      }
    }
  }

  const Subject& subject_;
  ObjectStore store_;
  LibraryIdentifier identifier_;
  std::map<std::string, LibrarySearch> searches_;
};

bool asks_for_rocm(const ExaminedProcess& process)
{
  const auto is_rocm = [&](const Member& member) { return process.identifier.identify(*member.object).is_rocm; };
  const auto names_rocm = [](const UnresolvedName& unresolved) { return is_rocm_component(library_stem(unresolved.name)); };
  return std::ranges::any_of(process.image.members(), is_rocm) || std::ranges::any_of(process.image.unresolved(), names_rocm);
}

Outcome collect_libraries(const Context& context, Facts& facts)
{
  ProcessLoader loader(context);
  LoadSetRecorder recorder(facts);
  std::set<int> targets_with_rocm;
  const std::vector<ProcessPlan> plans = plan_processes(facts);
  for (const ProcessPlan& plan : plans) {
    if (context.deadline.has_passed()) {
      return Outcome::partial("ran out of time");
    }
    const ProcessImage image = loader.load(plan.entries);
    const BindingFaults bindings = bind_symbols(image);
    const ExaminedProcess process{image, bindings, loader.identifier()};
    recorder.record(process, plan.set);
    if (asks_for_rocm(process)) {
      targets_with_rocm.insert(plan.set.target);
    }
  }
  if (recorder.gap()) {
    return Outcome::partial(recorder.gap()->message());
  }
  for (const Target& target : facts.rows<Target>()) {
    if (target.role == TargetRole::named && !targets_with_rocm.contains(target.target)) {
      return Outcome::partial(target.path + " loads no ROCm library that the doctor can see");
    }
  }
  return plans.empty() ? Outcome::not_applicable("there is no ROCm to examine") : Outcome::done();
}

} // namespace

Check libraries_check()
{
  return {.name = "libraries",
          .about = "What ld.so would load, and whether it fits together",
          .scope = Scope::software,
          .tables = {table_of<Library>(), table_of<LoadSet>(), table_of<Load>(), table_of<MissingLibrary>(),
                     table_of<UnmetImport>(), table_of<DuplicateRuntime>(), table_of<ShadowedLibrary>(),
                     table_of<ExecutableStack>()},
          .reads = {"system", "targets"},
          .collect = collect_libraries};
}

} // namespace rocm_doctor
