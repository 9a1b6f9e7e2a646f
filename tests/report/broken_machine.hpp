#pragma once

#include "support/command.hpp"
#include "support/gpu.hpp"
#include "support/machine.hpp"
#include "support/rocm_install.hpp"

namespace rocm_doctor {

inline Machine healthy_machine(int gpus = 1, const GpuSpec& spec = {})
{
  Machine machine;
  for (int index = 0; index < gpus; ++index) {
    add_gpu(machine, spec);
  }
  install_rocm(machine, "6.4.1");
  return machine;
}

// Its first finding is override.malformed, whose title and evidence hold `value`.
inline Machine broken_machine(const std::string& value = "gfx1100")
{
  Machine machine = healthy_machine();
  machine.set_env("HSA_OVERRIDE_GFX_VERSION", value);
  return machine;
}

inline CommandResult check_machine(const Machine& machine, std::vector<std::string> flags)
{
  flags.insert(flags.begin(), {"check", "--config", "/dev/null", "--root", machine.top()});
  return run_doctor(std::move(flags));
}

} // namespace rocm_doctor
