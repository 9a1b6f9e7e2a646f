#include "checks/environment/views.hpp"

#include "checks/environment/device_lists.hpp"
#include "checks/environment/overrides.hpp"
#include "rocm_doctor/text.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace rocm_doctor {
namespace {

// Positions in the offer's list, in the order in which one layer numbers them.
using Lineup = std::vector<std::size_t>;

// The runtime passes over a render node that is absent or behind the device cgroup. Any other refusal
// of any one node ends its start-up.
bool is_passed_over(const DeviceNode& node)
{
  return node.gpu && (node.access == NodeAccess::absent || node.access == NodeAccess::device_policy);
}

bool stops_the_runtime(const DeviceNode& node)
{
  return node.access != NodeAccess::open && node.access != NodeAccess::unknown && !is_passed_over(node);
}

// The runtime numbers the nodes that it keeps without gaps, processors included.
Lineup open_devices(const KernelOffer& offer, std::vector<GpuView>& views)
{
  const bool starts = std::ranges::none_of(offer.nodes, stops_the_runtime);
  std::vector<int> dropped = offer.withheld_nodes;
  Lineup opened;
  for (std::size_t position = 0; position < views.size(); ++position) {
    const Gpu& gpu = offer.gpus[position];
    GpuView& view = views[position];
    const auto is_lost = [&](const DeviceNode& node) { return node.gpu == gpu.gpu && is_passed_over(node); };
    if (offer.imagined) {
      view.runtime_node = gpu.gpu + 1;
    } else if (!gpu.node) {
      view.hidden_by = "driver";
    } else if (!starts || std::ranges::count(dropped, *gpu.node) > 0) {
      view.hidden_by = "access";
    } else if (std::ranges::any_of(offer.nodes, is_lost)) {
      view.hidden_by = "access";
      dropped.push_back(*gpu.node);
    } else {
      const auto gaps = std::ranges::count_if(dropped, [&](int node) { return node < *gpu.node; });
      view.runtime_node = *gpu.node - static_cast<int>(gaps);
    }
    if (view.runtime_node) {
      opened.push_back(position);
    }
  }
  return opened;
}

std::string override_that_reaches(const GpuView& view, const Environment& environment)
{
  const std::string for_node = fmt::format("{}_{}", override_variable, view.runtime_node.value_or(0));
  return view.runtime_node && environment.get(for_node) ? for_node : std::string(override_variable);
}

// Sets the target of each GPU that this variable reaches.
Override apply_override(const Environment::Variable& variable, const KernelOffer& offer,
                        const Environment& environment, std::vector<GpuView>& views)
{
  Override row{.variable = variable.name, .gfx = overridden_target(variable.value)};
  std::optional<std::string> intended = row.gfx ? std::nullopt : intended_target(variable.value);
  for (std::size_t position = 0; position < views.size(); ++position) {
    GpuView& view = views[position];
    if (override_that_reaches(view, environment) != variable.name) {
      continue;
    }
    const std::string gfx = offer.gpus[position].gfx.value_or("");
    row.reaches_a_gpu = row.reaches_a_gpu || view.runtime_node.has_value();
    // The runtime takes 0.0.0 for no override.
    if (row.gfx && row.gfx != "gfx000") {
      view.runs_as = row.gfx;
      view.overridden_by = variable.name;
      view.override_fit = override_fit(gfx, *row.gfx);
    } else if (intended && override_fit(gfx, *intended) != OverrideFit::safe) {
      intended.reset();
    }
  }
  row.meant = intended ? override_value(*intended) : std::nullopt;
  return row;
}

// KFD picks one mode for the whole process (kfd_process_xnack_mode): on only if every GPU that the
// process may use can retry. HSA_XNACK=1 switches on those that can do so for one process.
std::optional<bool> xnack_mode(const KernelOffer& offer, const Lineup& opened, const Environment& environment)
{
  const std::string asked = environment.get("HSA_XNACK").value_or("");
  std::optional<bool> mode = true;
  for (const std::size_t position : opened) {
    const std::string gfx = offer.gpus[position].gfx.value_or("");
    const bool switches_per_process = gfx == "gfx90a" || gfx.starts_with("gfx94") || gfx == "gfx950";
    const bool is_off_by_default =
        switches_per_process || gfx == "gfx900" || gfx == "gfx906" || gfx == "gfx908";
    if (asked == "0" || matches_pattern("gfx1[01]??", gfx) || gfx.starts_with("gfx120")) {
      return false;
    }
    if (matches_pattern("gfx[78]??", gfx) || (switches_per_process && asked == "1") || offer.noretry == 0) {
      continue;
    }
    if (is_off_by_default || offer.noretry == 1) {
      return false;
    }
    mode.reset(); // the default of the other chips has changed between kernels
  }
  return mode;
}

bool has_xnack_modes(std::string_view gfx)
{
  return matches_pattern("gfx9??", gfx) || gfx.starts_with("gfx101") || gfx.starts_with("gfx125");
}

std::vector<std::string> uuids_of(const KernelOffer& offer, const Lineup& lineup)
{
  std::vector<std::string> uuids;
  for (const std::size_t position : lineup) {
    uuids.push_back(offer.gpus[position].uuid.value_or(""));
  }
  return uuids;
}

DeviceFilter filter_row(std::string_view variable, const Lineup& offered, const DeviceChoice& choice)
{
  return {.variable = std::string(variable),
          .offered = static_cast<int>(offered.size()),
          .kept = static_cast<int>(choice.places.size()),
          .fault = choice.fault,
          .entry = choice.entry};
}

Lineup apply_filter(std::string_view variable, const Lineup& offered, const DeviceChoice& choice,
                    ProcessView& view)
{
  view.filters.push_back(filter_row(variable, offered, choice));
  for (const std::size_t position : offered) {
    view.gpus[position].hidden_by = variable;
  }
  Lineup kept;
  for (const int place : choice.places) {
    kept.push_back(offered[place]);
    view.gpus[kept.back()].hidden_by.reset();
  }
  return kept;
}

Lineup filter_as_rocr(const KernelOffer& offer, const Lineup& opened, const Environment& environment,
                      ProcessView& view)
{
  const std::optional<std::string> list = environment.get("ROCR_VISIBLE_DEVICES");
  return list ? apply_filter("ROCR_VISIBLE_DEVICES", opened, choose_as_rocr(*list, uuids_of(offer, opened)),
                             view)
              : opened;
}

Lineup filter_as_hip(const KernelOffer& offer, const Lineup& agents, const Environment& environment,
                     ProcessView& view)
{
  std::optional<DeviceChoice> obeyed;
  Lineup devices = agents;
  for (const char* variable : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    const std::optional<std::string> list = environment.get(variable);
    // HIP strips the quotes, and takes what is left for an unset variable.
    if (!list || trim(*list) == "\"\"") {
      continue;
    }
    const DeviceChoice choice = choose_as_hip(*list, uuids_of(offer, agents));
    if (obeyed) {
      DeviceFilter& row = view.filters.emplace_back(filter_row(variable, agents, choice));
      row.obeyed = false;
      row.same_as_obeyed = choice.places == obeyed->places;
    } else {
      devices = apply_filter(variable, agents, choice, view);
      obeyed = choice;
    }
  }
  return devices;
}

void number_gpus(const Lineup& lineup, std::optional<int> GpuView::* index, std::vector<GpuView>& views)
{
  for (std::size_t place = 0; place < lineup.size(); ++place) {
    views[lineup[place]].*index = static_cast<int>(place);
  }
}

} // namespace

ProcessView view_of_process(const KernelOffer& offer, const Environment& environment)
{
  ProcessView view;
  for (const Gpu& gpu : offer.gpus) {
    view.gpus.push_back({.gpu = gpu.gpu, .runs_as = gpu.gfx});
  }
  Lineup lineup = open_devices(offer, view.gpus);

  std::optional<std::string> fatal_override;
  for (const Environment::Variable& variable : environment.variables()) {
    if (variable.name == override_variable ||
        matches_pattern("HSA_OVERRIDE_GFX_VERSION_[0-9]*", variable.name)) {
      const Override& row =
          view.overrides.emplace_back(apply_override(variable, offer, environment, view.gpus));
      fatal_override = !row.gfx && row.reaches_a_gpu ? row.variable : fatal_override;
    }
  }
  const std::optional<bool> xnack = xnack_mode(offer, lineup, environment);
  for (const std::size_t position : lineup) {
    GpuView& gpu = view.gpus[position];
    gpu.xnack = gpu.runs_as && !has_xnack_modes(*gpu.runs_as) ? false : xnack;
    gpu.hidden_by = offer.imagined ? std::nullopt : fatal_override;
  }
  if (fatal_override && !offer.imagined) {
    return view;
  }

  lineup = offer.imagined ? lineup : filter_as_rocr(offer, lineup, environment, view);
  number_gpus(lineup, &GpuView::rocr_index, view.gpus);
  lineup = offer.imagined ? lineup : filter_as_hip(offer, lineup, environment, view);
  number_gpus(lineup, &GpuView::hip_index, view.gpus);
  return view;
}

} // namespace rocm_doctor
