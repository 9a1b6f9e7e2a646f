# shellcheck shell=bash disable=SC2154 # top and doctor come from ./run
# The packaged doctor starts, and probes, where ordinary programs do not.

test_poisoned_loader() {
  local name poison
  mkdir libraries
  for name in libc.so.6 libm.so.6 libstdc++.so.6 libgcc_s.so.1 libz.so.1 libelf.so.1 libsqlite3.so.0; do
    echo "not a library" >"libraries/$name"
  done
  echo '#include <cstdlib>
        int poison = (std::_Exit(99), 0);' | g++ -x c++ -shared -fPIC -o preload.so -

  for poison in "LD_LIBRARY_PATH=$PWD/libraries" "LD_PRELOAD=$PWD/preload.so"; do
    ! env "$poison" /bin/true || fail "$poison does no harm"
    expect 0 '^rocm-doctor [0-9]' env "$poison" "$doctor" --version
    env "$poison" "$doctor" --json >report.json || true
    expect 0 '"verdict": "(healthy|problem|unknown)"' cat report.json
  done
}

# probe_on_old_glibc DOCTOR [FAULT]
probe_on_old_glibc() {
  "$top/build/release/rocm-sim" gfx1030 "${@:2}" -- \
    env "LD_PRELOAD=$top/build/release/portable/librocm-sim-driver.so" "LD_LIBRARY_PATH=$library_path" \
    "$1" ./application --json
}

# The doctor starts its child through the application's own ld.so, which here is glibc 2.28's.
test_old_glibc() {
  local hip llvm library_path step
  "$top/build/release/rocm-sim" gfx1030 -- true
  find_old_glibc
  hip=$("$top/scripts/real-package" conda-forge hip-runtime-amd 6.3.3)
  llvm=$("$top/scripts/real-package" conda-forge libllvm22 22)
  library_path=$old_sysroot/lib64:$hip/lib:$llvm/lib
  echo 'int main() {}' | g++ "${old_glibc_flags[@]}" -x c++ - -o application -L "$hip/lib" \
    -Wl,--no-as-needed,--allow-shlib-undefined,--dynamic-linker="$old_sysroot/lib64/ld-linux-x86-64.so.2" -lamdhip64

  probe_on_old_glibc "$doctor" >healthy.json || fail "$(<healthy.json)"
  for step in hsa_init queue gemm_fp32 hip_kernel; do
    expect 0 "\"step\":\"$step\",\"ending\":\"passed\"" cat healthy.json
  done
  expect 1 '"id": "gemm.wrong-result"' probe_on_old_glibc "$doctor" flipped-bit
  # The child of an ordinary build does not start there.
  probe_on_old_glibc "$top/build/release/rocm-doctor" >ordinary.json || true
  expect 0 'GLIBC_2\.3[0-9]. not found' cat ordinary.json
}
