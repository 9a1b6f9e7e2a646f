#include "checks/checks.hpp"
#include "checks/probes/identity.hpp"
#include "checks/probes/ladder.hpp"
#include "rocm_doctor/facts/device_opens.hpp"
#include "rocm_doctor/facts/wsl.hpp"
#include "rocm_doctor/text.hpp"

#include <algorithm>
#include <cstring>

namespace rocm_doctor {
namespace {

// Returns whether the ladder can go on. A node that does not open is no reason to stop, since the runtime
// may do without it.
bool open_devices(Ward& ward, const Stack& stack, Facts& facts)
{
  std::vector<DeviceOpen> nodes = {{.path = "/dev/kfd"}};
  for (const Patient& patient : ward.patients) {
    const bool is_wanted = patient.is_visible() || patient.view.hidden_by == "access";
    if (is_wanted && patient.render_node() && patient.left_alone != LeftAlone::unsafe) {
      nodes.push_back({.path = *patient.render_node(), .gpu = patient.gpu.gpu});
    }
  }
  // With the plan, because the target's ld.so works only with its own libc.
  Supervisor supervisor(launch_with(ward.launch, stack, stack.rocr_alone), ward.context.deadline);
  ward.context.show_progress("opening the devices");
  for (DeviceOpen& node : nodes) {
    const StepResult result = supervisor.run(Step::open_device, {node.path});
    if (!result.went_well() || result.items.empty()) {
      ward.journal.record(Step::open_device, {.gpu = node.gpu}, result);
      return false;
    }
    node.error_number = static_cast<int>(result.items.front()["errno"].integer());
    if (node.error_number != 0) {
      node.error = std::strerror(node.error_number);
    }
    facts.add(node);
  }
  return true;
}

void climb_ladder(Ward& ward, const std::vector<Stack>& stacks)
{
  HardwareTests hardware_tests = HardwareTests::wanted;
  for (const Stack& stack : stacks) {
    const std::vector<SoundGpu> sound = climb_hsa_rungs(ward, stack, hardware_tests);
    if (!sound.empty()) {
      hardware_tests = HardwareTests::done_before;
    }
    if (stack.hip && ward.context.options.level == Level::full) {
      climb_library_rungs(ward, stack, sound);
    }
  }
}

// Linux cannot see whether a GPU is busy in Windows, so none gets work.
void start_runtimes_only(Ward& ward, const std::vector<Stack>& stacks)
{
  for (const Stack& stack : stacks) {
    if (Session session(ward, stack, Runtime::rocr, ward.launch);
        session.start() && session.devices().empty()) {
      ward.journal.record(Step::agents, {stack.process},
                          {.ending = Ending::failed, .detail = "it finds no GPU", .library = stack.rocr});
    }
  }
}

// There ROCr may need a variable to look for the GPU at all, so without the user's it would fail unfairly.
bool can_start_under_wsl(const Context& context, const Facts& facts)
{
  const std::vector<WslDevice> devices = facts.rows<WslDevice>();
  return !devices.empty() && devices.front().has_dxg == true && context.subject.environment_seen;
}

Launch launch_for(const Subject& subject, const std::optional<Identity>& identity)
{
  Launch launch{
      .environment = subject.environment, .working_folder = subject.working_folder, .identity = identity};
  if (subject.under_sudo) {
    launch.environment.unset("TMPDIR"); // root's may be closed to the user, and hipRTC needs one
  }
  return launch;
}

Outcome collect_probes(const Context& context, Facts& facts)
{
  if (!context.host.is_live() || context.host.has_root()) {
    return Outcome::not_applicable(
        "the process has its own file system; run the doctor inside its container");
  }
  std::vector<Patient> patients = patients_of(context, facts);
  if (patients.empty() && !can_start_under_wsl(context, facts)) {
    return Outcome::not_applicable("the driver offers no GPU");
  }
  std::vector<Stack> stacks = stacks_to_probe(context.host, facts);
  if (stacks.empty()) {
    return Outcome::not_applicable("no target that may be run loads a ROCm runtime");
  }
  const auto is_unsafe = [](const Patient& patient) { return patient.left_alone == LeftAlone::unsafe; };
  const auto is_open_to_us = [&](const Patient& patient) {
    return patient.is_visible() && !is_unsafe(patient);
  };
  if (std::ranges::any_of(patients, is_unsafe) && std::ranges::none_of(patients, is_open_to_us)) {
    return Outcome::not_applicable(
        "a finding makes it unsafe to run work on the GPU (--force-probe overrides this)");
  }
  if (a_probe_is_stuck()) {
    return Outcome::skipped("an earlier probe is stuck and cannot be killed");
  }
  const Result<std::optional<Identity>> identity = identity_for_probes(context.host, context.subject);
  if (!identity) {
    return Outcome::not_applicable(identity.error().message());
  }

  Launch launch = launch_for(context.subject, *identity);
  std::vector<std::string> excuses = keep_root_safe(stacks, launch);
  if (stacks.empty()) {
    return Outcome::not_applicable(join(excuses, "; "));
  }

  hide_unsafe_gpus(patients, launch.environment);
  Ward ward{context, patients, std::move(launch), Journal(patients)};
  if (patients.empty()) {
    start_runtimes_only(ward, stacks);
    excuses.emplace_back("under WSL the runtime is started, but no work is run");
  } else if (open_devices(ward, stacks.front(), facts)) {
    climb_ladder(ward, stacks);
  }
  return ward.journal.close(facts, excuses);
}

} // namespace

Check probes_check()
{
  return {.name = "probes",
          .about = "Real work on each GPU, in a child process",
          .scope = Scope::probe,
          .tables = {table_of<DeviceOpen>(), table_of<ProbeStep>(), table_of<ProbedGpu>(),
                     table_of<ProbeReach>()},
          // With every check whose rules can forbid a probe.
          .reads = {"system", "gpus", "driver", "firmware", "environment", "targets", "libraries", "wsl"},
          .collect = collect_probes};
}

} // namespace rocm_doctor
