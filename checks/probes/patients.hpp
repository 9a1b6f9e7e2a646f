#pragma once

// Which GPUs are probed, and which of the runtime's devices each one is.

#include "checks/context.hpp"
#include "rocm_doctor/facts/gpu_views.hpp"
#include "rocm_doctor/facts/gpus.hpp"
#include "rocm_doctor/facts/probes.hpp"

namespace rocm_doctor {

// A GPU, as the probes must treat it.
struct Patient {
  Gpu gpu;
  GpuView view;
  std::optional<LeftAlone> left_alone;
  // An integrated GPU behind a discrete one. Programs do not use it, so ROCm need not support it.
  bool is_spare = false;

  bool is_visible() const { return view.hip_index.has_value(); }
  bool gets_work() const { return is_visible() && !left_alone; }
  std::optional<std::string> render_node() const;
};

// Every GPU, in the order of `gpus`.
std::vector<Patient> patients_of(const Context& context, const Facts& facts);

// Narrows the visibility variables, so that the runtime makes no agent for a GPU that is unsafe to
// probe. The patients' views follow.
void hide_unsafe_gpus(std::vector<Patient>& patients, Environment& environment);

// An HSA agent or a HIP device.
struct RuntimeDevice {
  std::string pci_address;
  int node = 0;
  std::string target;
};

// The place of the patient's agent in the list, by PCI address and node. Never by order: a GPU that the
// runtime drops shifts all that follow.
std::optional<std::size_t> agent_of(const Patient& patient, const std::vector<Patient>& patients,
                                    const std::vector<RuntimeDevice>& agents);
std::optional<std::size_t> hip_device_of(const Patient& patient, const std::vector<RuntimeDevice>& devices);

} // namespace rocm_doctor
