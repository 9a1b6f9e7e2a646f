#pragma once

#include <span>
#include <string_view>

namespace rocm_doctor {

// A file built into the program (cmake/embed.cmake).
struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};

// Every TOML file under checks/, named by its path in the repository.
std::span<const EmbeddedFile> knowledge_files();

} // namespace rocm_doctor
