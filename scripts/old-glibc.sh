# shellcheck shell=bash
# The oldest glibc on which the packaged doctor probes: RHEL 8's. Sourced from the top of the repository.

old_glibc=2.28
real_package=$PWD/scripts/real-package
export ROCM_DOCTOR_PACKAGES=${ROCM_DOCTOR_PACKAGES:-$PWD/build/packages}

# Sets old_sysroot, and old_glibc_flags for g++. Debian's libstdc++ and libgcc need Debian's glibc, so
# those come from conda-forge too.
find_old_glibc() {
  local gcc libstdcxx libgcc triple=x86_64-conda-linux-gnu
  gcc=$(g++ -dumpversion)
  old_sysroot=$("$real_package" conda-forge sysroot_linux-64 "$old_glibc")/$triple/sysroot
  libstdcxx=$("$real_package" conda-forge libstdcxx-devel_linux-64 "$gcc")
  libgcc=$("$real_package" conda-forge libgcc-devel_linux-64 "$gcc")
  libstdcxx=$(echo "$libstdcxx/lib/gcc/$triple/$gcc".*)
  libgcc=$(echo "$libgcc/lib/gcc/$triple/$gcc".*)
  # shellcheck disable=SC2034 # read by the caller
  old_glibc_flags=("--sysroot=$old_sysroot" -nostdinc++ "-isystem$libstdcxx/include/c++"
    "-isystem$libstdcxx/include/c++/$triple" "-B$libstdcxx" "-B$libgcc" "-B$old_sysroot/usr/lib64")
}
