#pragma once

// Stubs of the system's own libraries, and what makes libraries known to the loader.

#include "support/elf_stub.hpp"
#include "support/tree.hpp"

namespace rocm_doctor {

constexpr const char* system_library_folder = "/usr/lib/x86_64-linux-gnu";

// What code takes from glibc 2.`minor`, and from a libstdc++ with GLIBCXX_3.4.`minor`.
StubNeed libc_need(int minor = 17);
StubNeed libstdcxx_need(int minor = 22);

// ld.so and libc, in the system's folder.
void install_glibc(const Tree& tree, int minor = 39);
void install_libstdcxx(const Tree& tree, const std::string& folder, int minor);
// Those two, libnuma, libdrm and libdrm_amdgpu. It leaves a tree that has an ld.so as it is.
void install_system_libraries(const Tree& tree);

// Each returns the path. A program gets the standard interpreter and needs libc.
std::string write_library(const Tree& tree, const std::string& path, const ElfStub& stub);
std::string write_program(const Tree& tree, const std::string& path, ElfStub stub = {});

// Lists the folder in /etc/ld.so.conf.d, and updates the cache.
void register_library_folder(const Tree& tree, const std::string& folder);
// As ldconfig: caches the folders of /etc/ld.so.conf.d, then the system's.
void update_loader_cache(const Tree& tree);

} // namespace rocm_doctor
