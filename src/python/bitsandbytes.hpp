#pragma once

// bitsandbytes ships a binary for each ROCm release and opens one (bitsandbytes/cextension.py and
// cuda_specs.py, at 0.49.2 and 0.50.1):
//
//   up to 0.49   libbitsandbytes_rocmN.so with N = 10 * major + minor of torch.version.hip, so 7.14 is 84
//   from 0.50    BNB_ROCM_VERSION; else N = major and minor side by side, or the nearest of that major
//   old forks    their one libbitsandbytes_hip*.so

#include "python/packages.hpp"

namespace rocm_doctor {

// Nothing if the environment lacks the package, or if it cannot be told. `target` and `served_by` are
// left for the caller.
std::optional<BitsandbytesChoice> choose_bitsandbytes(const Host& host, const Environment& variables,
                                                      const PythonEnvironment& python, const Torch& torch);

} // namespace rocm_doctor
