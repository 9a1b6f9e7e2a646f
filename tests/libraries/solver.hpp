#pragma once

#include "support/diagnose.hpp"
#include "support/rocm_install.hpp"

namespace rocm_doctor {

inline Report diagnose_libraries(const Machine& machine, const std::string& target)
{
  return diagnose(machine, Options{.target = target.empty() ? std::nullopt : std::optional(target),
                                   .only = "libraries,environment"});
}

// ROCm 6.4.1 from AMD's packages, and a program that links its HIP.
struct SolverMachine {
  Machine machine;
  RocmBuild build = rocm_build("6.4.1");
  std::string prefix = install_rocm(machine, build);
  std::string solver = write_rocm_program(machine, "/home/ada/solver", build);

  Report diagnose_solver() const { return diagnose_libraries(machine, solver); }
};

} // namespace rocm_doctor
