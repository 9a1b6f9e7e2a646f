cmake_minimum_required(VERSION 3.21)
project(rocm-doctor VERSION 0.1.0 LANGUAGES CXX)

option(ROCM_DOCTOR_STATIC "Link the doctor fully statically, so that no loader setting can break it" ON)
option(ROCM_DOCTOR_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ROCM_DOCTOR_FUZZ "Instrument for libFuzzer; needs clang" OFF)
option(ROCM_DOCTOR_WERROR "Treat compiler warnings as errors" OFF)
option(ROCM_DOCTOR_TESTS "Build the tests and the simulator" OFF)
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
add_folders(rocm_doctor src checks EXCEPT "^src/(main\\.cpp|probe/(child|kernels)/)")

file(GLOB_RECURSE knowledge CONFIGURE_DEPENDS checks/*.toml)
embed_files(rocm_doctor knowledge_files BASE ${PROJECT_SOURCE_DIR} FILES ${knowledge})

foreach(part src/probe/kernels src/probe/child)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()

add_executable(rocm-doctor src/main.cpp)
target_link_libraries(rocm-doctor PRIVATE rocm_doctor)
if(ROCM_DOCTOR_STATIC)
  target_link_options(rocm-doctor PRIVATE -static-pie -Wl,--gc-sections)
endif()

include(GNUInstallDirs)
install(TARGETS rocm-doctor)

if(ROCM_DOCTOR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
