#pragma once

#include "support/rocm_install.hpp"

namespace rocm_doctor {

// ollama under /usr/local, with `build` as its own ROCm. Returns the path of its HIP back end.
std::string install_ollama(const Tree& tree, const RocmBuild& build);

} // namespace rocm_doctor
