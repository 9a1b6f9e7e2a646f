#pragma once

#include "support/command.hpp"
#include "support/tree.hpp"

namespace rocm_doctor {

// Compiles C source that stands in for vendor code. Returns the library's outside path.
inline std::string made_up_library(const Tree& tree, const std::string& path, const std::string& source)
{
  const std::string outside = tree.write(path);
  output_of({"cc", "-shared", "-fPIC", "-x", "c", "-", "-o", outside},
            "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n" + source);
  tree.set_mode(path, 0755);
  return outside;
}

} // namespace rocm_doctor
