#include "checks/probes/patients.hpp"

#include "rocm_doctor/text.hpp"

#include <algorithm>
#include <utility>

namespace rocm_doctor {
namespace {

// Twice what the probes may use, so that the GPU's other users keep some room.
constexpr std::int64_t least_free_bytes = 512 << 20;

bool is_unsafe(const Patient& patient, const std::vector<Finding>& findings)
{
  return patient.view.override_fit == OverrideFit::unsafe ||
         std::ranges::any_of(findings, [&](const Finding& finding) {
           const Value gpu = finding.evidence_for("gpu");
           return finding.unsafe_to_probe && (gpu.is_null() || gpu.integer() == patient.gpu.gpu);
         });
}

std::optional<LeftAlone> reason_to_leave(const Patient& patient, const Context& context)
{
  const Gpu& gpu = patient.gpu;
  if (context.options.force_probe) {
    return std::nullopt;
  }
  if (is_unsafe(patient, context.findings)) {
    return LeftAlone::unsafe;
  }
  if (gpu.processes > 0) {
    return LeftAlone::in_use;
  }
  // The probes take at most a quarter of a small GPU's memory.
  const std::int64_t wanted = std::min(least_free_bytes, gpu.memory_bytes.value_or(INT64_MAX) / 3);
  if (gpu.free_bytes && *gpu.free_bytes < wanted) {
    return LeftAlone::short_of_memory;
  }
  return std::nullopt;
}

// Without the function, in which the driver numbers a card's partitions.
bool is_in_slot(const Gpu& gpu, std::string_view address)
{
  return gpu.pci_address && to_lower(before(*gpu.pci_address, ".")) == to_lower(before(address, "."));
}

std::vector<std::size_t> places_in_slot(const Gpu& gpu, const std::vector<RuntimeDevice>& devices)
{
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < devices.size(); ++place) {
    if (is_in_slot(gpu, devices[place].pci_address)) {
      places.push_back(place);
    }
  }
  return places;
}

} // namespace

std::optional<std::string> Patient::render_node() const
{
  return gpu.render_minor ? std::optional("/dev/dri/renderD" + std::to_string(*gpu.render_minor))
                          : std::nullopt;
}

std::vector<Patient> patients_of(const Context& context, const Facts& facts)
{
  const std::vector<GpuView> views = facts.rows<GpuView>();
  std::vector<Patient> patients;
  for (const Gpu& gpu : facts.rows<Gpu>()) {
    const auto view = std::ranges::find(views, gpu.gpu, &GpuView::gpu);
    Patient& patient = patients.emplace_back(Patient{gpu, view == views.end() ? GpuView{} : *view});
    patient.left_alone = reason_to_leave(patient, context);
  }
  const bool discrete_comes_first = std::ranges::any_of(patients, [](const Patient& patient) {
    return patient.view.hip_index == 0 && patient.gpu.integrated == false;
  });
  for (Patient& patient : patients) {
    patient.is_spare = discrete_comes_first && patient.gpu.integrated == true;
  }
  return patients;
}

void hide_unsafe_gpus(std::vector<Patient>& patients, Environment& environment)
{
  if (std::ranges::none_of(patients, [](const Patient& patient) {
        return patient.view.rocr_index && patient.left_alone == LeftAlone::unsafe;
      })) {
    return;
  }
  const std::vector<std::string> listed = split(environment.get("ROCR_VISIBLE_DEVICES").value_or(""), ',');
  std::vector<std::string> kept;
  for (Patient& patient : patients) {
    const std::optional<int> index = std::exchange(patient.view.rocr_index, std::nullopt);
    if (index && patient.is_visible() && patient.left_alone != LeftAlone::unsafe) {
      patient.view.rocr_index = patient.view.hip_index = static_cast<int>(kept.size());
      kept.push_back(std::cmp_less(*index, listed.size()) ? listed[*index] : std::to_string(*index));
    }
  }
  environment.set("ROCR_VISIBLE_DEVICES", join(kept, ","));
  for (const char* name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}) {
    environment.unset(name); // they count in the list as it was
  }
}

std::optional<std::size_t> agent_of(const Patient& patient, const std::vector<Patient>& patients,
                                    const std::vector<RuntimeDevice>& agents)
{
  const Gpu& gpu = patient.gpu;
  std::size_t siblings = 0;
  std::size_t rank = 0;
  for (const Patient& other : patients) {
    if (other.view.rocr_index && is_in_slot(other.gpu, gpu.pci_address.value_or(""))) {
      ++siblings;
      rank += other.gpu.node < gpu.node ? 1 : 0;
    }
  }
  // Where the card has all its agents, their nodes are in the driver's order, whatever their numbers.
  std::vector<std::size_t> places = places_in_slot(gpu, agents);
  if (places.size() == siblings && rank < siblings) {
    std::ranges::sort(places, {}, [&](std::size_t place) { return agents[place].node; });
    return places[rank];
  }
  // The runtime numbers only the nodes that it can open.
  const std::optional<int> node = patient.view.runtime_node ? patient.view.runtime_node : gpu.node;
  for (std::size_t place = 0; place < agents.size(); ++place) {
    if (agents[place].node == node && (!gpu.pci_address || is_in_slot(gpu, agents[place].pci_address))) {
      return place;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> hip_device_of(const Patient& patient, const std::vector<RuntimeDevice>& devices)
{
  const std::vector<std::size_t> places = places_in_slot(patient.gpu, devices);
  const auto expected = static_cast<std::size_t>(patient.view.hip_index.value_or(0));
  const bool fits =
      patient.gpu.pci_address ? std::ranges::count(places, expected) > 0 : expected < devices.size();
  if (fits) {
    return expected;
  }
  return places.empty() ? std::nullopt : std::optional(places.front());
}

} // namespace rocm_doctor
