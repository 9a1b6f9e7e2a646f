cmake_minimum_required(VERSION 3.21)
project(rocm-doctor VERSION 0.1.0 LANGUAGES CXX)

option(ROCM_DOCTOR_STATIC "Link the doctor fully statically, so that no loader setting can break it" ON)
option(ROCM_DOCTOR_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ROCM_DOCTOR_FUZZ "Instrument for libFuzzer; needs clang" OFF)
option(ROCM_DOCTOR_WERROR "Treat compiler warnings as errors" OFF)
option(ROCM_DOCTOR_TESTS "Build the tests and the simulator" OFF)
set(ROCM_DOCTOR_OLD_GLIBC_FLAGS "" CACHE STRING "Set by scripts/package: compiler flags that choose an old glibc")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/sources.cmake)

# Everything but main(), so that the tests link what ships.
add_library(rocm_doctor STATIC)
target_include_directories(rocm_doctor PUBLIC include src .)
target_link_libraries(rocm_doctor PUBLIC rocm_doctor_flags rocm_doctor_dependencies)
target_compile_definitions(rocm_doctor PRIVATE ROCM_DOCTOR_VERSION="${PROJECT_VERSION}")
add_folders(rocm_doctor src checks EXCEPT "^src/([^/]+$|cli/reference/|probe/(child|kernels)/)")

if(ROCM_DOCTOR_SANITIZE)
  # Most of the tests' time goes to parsing the rule files and real Tensile data.
  set_source_files_properties(src/core/toml.cpp src/formats/message_pack/walk.cpp PROPERTIES COMPILE_OPTIONS -O1)
endif()

file(GLOB_RECURSE knowledge CONFIGURE_DEPENDS checks/*.toml)
embed_files(rocm_doctor knowledge_files BASE ${PROJECT_SOURCE_DIR} FILES ${knowledge})

add_subdirectory(src/probe/kernels)
add_subdirectory(src/probe/child)

add_executable(rocm-doctor src/main.cpp)
target_link_libraries(rocm-doctor PRIVATE rocm_doctor)
if(ROCM_DOCTOR_STATIC)
  target_sources(rocm-doctor PRIVATE src/static_link.cpp)
  # Fatal, since glibc only warns of a function that needs its shared libraries, such as getpwnam.
  target_link_options(rocm-doctor PRIVATE -static-pie -Wl,--gc-sections,--wrap=dlopen
    $<$<BOOL:${ROCM_DOCTOR_WERROR}>:-Wl,--fatal-warnings>)
endif()

if(NOT ROCM_DOCTOR_SANITIZE)
  include(cmake/install.cmake)
endif()

if(ROCM_DOCTOR_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_executable(bench-list-targets bench/programs/list_targets.cpp)
  target_link_libraries(bench-list-targets PRIVATE rocm_doctor)
endif()
if(ROCM_DOCTOR_OLD_GLIBC_FLAGS)
  include(cmake/portable.cmake)
endif()
