# The probe child: a small dynamic program that the doctor carries inside itself. It shares a process
# with vendor code, so it is never sanitized, exports nothing and has no search path of its own.
set(ROCM_DOCTOR_CHILD_FLAGS "" CACHE STRING
  "More flags for compiling and linking the probe child, such as the --sysroot of an old glibc")
separate_arguments(child_flags UNIX_COMMAND "${ROCM_DOCTOR_CHILD_FLAGS}")

find_path(hsa_header_folder hsa_ext_amd.h PATH_SUFFIXES hsa HINTS /opt/rocm/include REQUIRED)
find_path(libdrm_folder amdgpu.h PATH_SUFFIXES libdrm REQUIRED)

file(GLOB child_sources CONFIGURE_DEPENDS *.cpp)
add_executable(probe-child ${child_sources})
set_target_properties(probe-child PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  CXX_VISIBILITY_PRESET hidden
  SKIP_BUILD_RPATH ON
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(probe-child SYSTEM PRIVATE ${hsa_header_folder} ${libdrm_folder})
# Optimised in every build: it compares millions of elements against a deadline.
target_compile_options(probe-child PRIVATE -O2 -ffunction-sections ${child_flags})
target_link_options(probe-child PRIVATE
  -static-libstdc++ -static-libgcc -s -Wl,--exclude-libs,ALL,--gc-sections,--as-needed ${child_flags})
target_link_libraries(probe-child PRIVATE rocm_doctor_kernels rocm_doctor_warnings ${CMAKE_DL_LIBS})

embed_files(rocm_doctor probe_child_files
  BASE ${CMAKE_CURRENT_BINARY_DIR} FILES ${CMAKE_CURRENT_BINARY_DIR}/probe-child DEPENDS probe-child)
