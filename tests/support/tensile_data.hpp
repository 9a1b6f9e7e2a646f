#pragma once

// A rocBLAS and a hipBLASLt that have GPU code and read kernel data, and small folders of such data.

#include "support/gpu_code.hpp"
#include "support/rocm_install.hpp"

namespace rocm_doctor {

using Targets = std::vector<std::string>;

// The one shard that each target has for itself, and the one that all share; without an extension.
std::string own_shard(std::string_view gfx);
constexpr const char* shared_shard = "TensileLibrary_Type_HH_fallback";

// As `rocm_build`, with code for the targets in rocBLAS, and the strings of both libraries' Tensile.
RocmBuild rocm_build_for(const std::string& release, const Targets& targets, Builder builder = Builder::amd);

// A master for each target, and their shards.
void write_rocblas_data(const Tree& tree, const std::string& folder, const std::string& release,
                        const Targets& targets);
// One TensileLibrary.dat for all.
void write_monolithic_data(const Tree& tree, const std::string& folder, const std::string& release,
                           const Targets& targets);
void write_hipblaslt_data(const Tree& tree, const std::string& folder, const std::string& gfx,
                          Compression compression = Compression::none);

// AMD's packages with rocBLAS's data. Returns the data's folder.
std::string install_rocm_for(const Tree& tree, const std::string& release, const Targets& targets);

} // namespace rocm_doctor
