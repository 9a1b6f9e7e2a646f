#pragma once

// Small ELF files for x86-64, made without a compiler. The real ld.so loads them; a program exits with 0.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace rocm_doctor {

// A DT_NEEDED entry, and the symbols taken from it: "name" or "name@version".
struct StubNeed {
  std::string name;
  std::vector<std::string> symbols;
};

// Aligned to a page, and inside the loaded image.
struct StubSection {
  std::string name;
  std::string bytes;
  bool has_bytes = true; // false for SHT_NOBITS, of the size of `bytes`
};

struct ElfStub {
  std::string soname;
  std::vector<StubNeed> needs;
  std::vector<std::string> exports; // "name", "name@version", or "@version" for a version alone
  std::vector<std::string> imports; // that no DT_NEEDED entry is meant to provide
  std::vector<std::string> strings; // of .rodata
  std::vector<StubSection> sections;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  std::string interpreter; // makes it a program
  std::vector<std::string> weak_imports;
  bool executable_stack = false;
  bool lazy = false;          // imports are calls, bound when first made
  std::uint16_t machine = 62; // EM_X86_64
};

std::string elf_bytes(const ElfStub& stub);

} // namespace rocm_doctor
