#pragma once

#include "support/catch.hpp"
#include "support/diagnose.hpp"
#include "support/gpu.hpp"

namespace rocm_doctor {

// By the checks of the hardware and its driver alone, so that a machine needs no ROCm to be healthy.
Report diagnose_hardware(const Machine& machine, Options options = {});

// The log of this boot: its first line, and then these. "CARD" stands for the first card's prefix.
void log_boot(const Machine& machine, const std::vector<std::string>& lines);

// Makes the loaded driver AMD's out-of-tree one.
void run_dkms_driver(const Machine& machine, std::string_view version);

// Installs amdgpu at `module`, below the running kernel's folder, with one module that it needs.
void install_module(const Machine& machine, const std::string& module);

constexpr std::string_view modules_folder = "/lib/modules/6.14.0-33-generic";
constexpr std::string_view in_tree_module = "kernel/drivers/gpu/drm/amd/amdgpu/amdgpu.ko.zst";

} // namespace rocm_doctor
