#include "support/ollama.hpp"

namespace rocm_doctor {

std::string install_ollama(const Tree& tree, const RocmBuild& build)
{
  const std::string top = "/usr/local/lib/ollama";
  install_system_libraries(tree);
  write_program(tree, "/usr/local/bin/ollama");
  write_library(tree, top + "/libggml-base.so", {.soname = "libggml-base.so"});
  write_library(tree, top + "/cuda_v12/libggml-cuda.so", {.needs = {{"libcuda.so.1"}}});
  for (const RocmLibrary& library : build.libraries) {
    write_rocm_library(tree, top + "/rocm", library);
  }
  return write_library(tree, top + "/rocm/libggml-hip.so",
                       {.needs = {{"libggml-base.so"}, build["hipblas"].need(), build["amdhip64"].need()}});
}

} // namespace rocm_doctor
