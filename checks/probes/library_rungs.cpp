#include "checks/probes/ladder.hpp"
#include "rocm_doctor/text.hpp"

namespace rocm_doctor {
namespace {

bool climb_hip(Ward& ward, const Stack& stack, Session& session, const SoundGpu& gpu)
{
  const int index = gpu.patient->gpu.gpu;
  const std::optional<std::size_t> device = hip_device_of(*gpu.patient, session.devices());
  if (!device) {
    ward.journal.record(
        Step::hip_init, {stack.process, index},
        {.ending = Ending::failed, .detail = "HIP does not list this " + gpu.target, .library = *stack.hip});
    return false;
  }
  const std::vector<std::string> choice = {std::to_string(*device)};
  if (!session.climb(Step::hip_memory, index, choice).went_well()) {
    return false;
  }
  if (!gpu.took_our_code) {
    return true;
  }
  const StepResult launch = session.climb(Step::hip_kernel, index, {gpu.target});
  // rocBLAS brings its own code, so a new child goes on where ours was refused.
  return launch.went_well() || (launch.ending == Ending::not_checked && session.start() &&
                                session.run(Step::hip_memory, index, choice).went_well());
}

void climb_rocblas(Session& session, const std::string& rocblas, int gpu)
{
  for (const Step step : {Step::blas_init, Step::blas_fp32, Step::blas_fp64, Step::blas_fp16}) {
    if (!session.climb(step, gpu, {rocblas}).went_well()) {
      return;
    }
  }
}

} // namespace

void climb_library_rungs(Ward& ward, const Stack& stack, const std::vector<SoundGpu>& gpus)
{
  Session session(ward, stack, Runtime::hip, ward.launch);
  std::vector<SoundGpu> to_compile_for;
  std::vector<std::string> targets;
  for (const SoundGpu& gpu : one_for_each_card(gpus)) {
    const int index = gpu.patient->gpu.gpu;
    if (gpu.patient->is_spare || ward.journal.is_harmed(index) || !session.start() ||
        !climb_hip(ward, stack, session, gpu)) {
      continue;
    }
    if (stack.rocblas) {
      climb_rocblas(session, *stack.rocblas, index);
    }
    if (stack.hiprtc && !contains(targets, gpu.target)) {
      targets.push_back(gpu.target);
      to_compile_for.push_back(gpu);
    }
  }
  // rocBLAS does not need hipRTC, so neither's failure may hide the other's.
  for (const SoundGpu& gpu : to_compile_for) {
    if (session.start()) {
      session.climb(Step::hip_compile, gpu.patient->gpu.gpu, {*stack.hiprtc, gpu.target});
    }
  }
}

} // namespace rocm_doctor
