#pragma once

#include "rocm_doctor/facts/probes.hpp"

namespace rocm_doctor {

struct StepTraits {
  std::string_view activity; // "creating a queue"
  // How long the step is given. Where the run's deadline leaves less, `least_seconds` without an answer
  // still count as a hang; anything shorter is only a lack of time.
  int seconds = 0;
  int least_seconds = 0;
};

StepTraits traits_of(Step step);

} // namespace rocm_doctor
