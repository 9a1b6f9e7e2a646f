#pragma once

#include "rocm_doctor/columns.hpp"

namespace rocm_doctor {

struct GpuView {
  static constexpr std::string_view table = "gpu_views";
  static constexpr std::string_view about =
      "Each GPU as the examined process sees it, after access, the visibility variables and overrides.";

  int gpu = 0;
  std::optional<int> rocr_index;
  std::optional<int> hip_index;
  std::optional<std::string> runs_as;
  std::optional<std::string> overridden_by;
  std::optional<bool> xnack;

  void describe(Columns& column)
  {
    column("gpu", gpu, "Its index in `gpus`");
    column("rocr_index", rocr_index, "Its place among ROCr's GPU agents; NULL if ROCr does not show it");
    column("hip_index", hip_index, "Its HIP device number; NULL if HIP does not show it");
    column("runs_as", runs_as, "The target whose code the runtime loads for it");
    column("overridden_by", overridden_by, "The variable that sets that target");
    column("xnack", xnack, "Whether the process runs on it with XNACK on");
  }
};

} // namespace rocm_doctor
