#pragma once

// Stubs of ROCm's libraries, with the names, symbols and strings by which the real ones are known.
//
//   install_rocm(machine, "6.4.1");
//
//   RocmBuild build = rocm_build("6.4.1");
//   build["rocblas"].elf.sections.push_back({".hip_fatbin", bundle});
//   install_rocm(machine, build);

#include "support/system_libraries.hpp"

namespace rocm_doctor {

struct RocmLibrary {
  std::string component; // as in the `libraries` table
  std::string file;      // the real file, which the soname links to
  ElfStub elf;
  std::vector<std::string> calls; // the symbols that its users take

  StubNeed need() const { return {elf.soname, calls}; }
};

// AMD's builds carry the release in their file names.
enum class Builder { amd, distribution };

struct RocmBuild {
  std::string release;
  // hsa-runtime64, amd_comgr, amdhip64, hiprtc, rocblas, hipblas, miopen and, from 6.0, hipblaslt.
  std::vector<RocmLibrary> libraries;

  RocmLibrary& operator[](std::string_view component);
  const RocmLibrary& operator[](std::string_view component) const;
};

// Any release from 5.2.0 on. It has no GPU code and no Tensile data.
RocmBuild rocm_build(const std::string& release, Builder builder = Builder::amd);

// The file, and links under its soname and its bare name. Returns the soname's path.
std::string write_rocm_library(const Tree& tree, const std::string& folder, const RocmLibrary& library);

// An install at `prefix` that nothing points to: lib/ (RUNPATH $ORIGIN), bin/rocminfo and .info/version.
// Like all below, it installs the system's libraries too.
void write_rocm_prefix(const Tree& tree, const std::string& prefix, const RocmBuild& build);
// AMD's packages: /opt/rocm-X.Y.Z, which /opt/rocm links to and the loader knows. Returns that prefix.
std::string install_rocm(const Tree& tree, const RocmBuild& build);
std::string install_rocm(const Tree& tree, const std::string& release);

// As PyTorch's wheels bundle ROCm: bare file names, needs renamed to match, DT_RPATH $ORIGIN, sonames kept.
void write_bundled_rocm(const Tree& tree, const std::string& folder, const RocmBuild& build);
// "librocblas.so.4" gives "librocblas.so".
std::string bare_library_name(std::string_view soname);

// A program that links these components of the build. Returns the path.
std::string write_rocm_program(const Tree& tree, const std::string& path, const RocmBuild& build,
                               const std::vector<std::string>& components = {"amdhip64"}, ElfStub stub = {});

} // namespace rocm_doctor
