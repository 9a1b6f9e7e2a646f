#pragma once

// Debian's two real rocBLAS builds on a stub HIP runtime, as the oracle for Tensile verdicts.

#include "support/command.hpp"
#include "support/machine.hpp"

#include <optional>

namespace rocm_doctor {

struct RealRocblas {
  std::string root; // of the package and all that it needs
  std::string soname;
  std::string data; // relative to the library's folder

  std::string library_folder() const { return root + "/usr/lib/x86_64-linux-gnu"; }
  void lay_data(const Tree& tree, const std::string& folder) const;
  // The library in `folder`, with its data in `data_folder` below that. Returns the library's path.
  std::string lay(const Tree& tree, const std::string& folder,
                  const std::string& data_folder = "rocblas/library") const;
};

// Whether a shard is read when a product needs it, or all at once by rocblas_initialize.
enum class ShardLoading { lazy, eager };

class RocblasOracle {
public:
  // Nothing where the packages cannot be had.
  static const std::optional<RocblasOracle>& get();

  const RealRocblas& old_build() const { return old_; } // 5.5.1
  const RealRocblas& new_build() const { return new_; } // 6.4.4

  // Loads the libraries of the tree in order, and multiplies with the first on the last GPU.
  CommandResult multiply(const Tree& tree, const std::vector<std::string>& libraries, const std::string& gpus,
                         const std::optional<std::string>& data_variable, ShardLoading loading) const;

private:
  RocblasOracle(const std::string& old_root, const std::string& new_root);

  void build_stub(const RealRocblas& rocblas, const std::string& soname) const;

  RealRocblas old_;
  RealRocblas new_;
  Tree tools_;
};

} // namespace rocm_doctor
