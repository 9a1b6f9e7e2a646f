#pragma once

#include "host/file.hpp"

#include <vector>

namespace rocm_doctor {

// Notices when any process opens one of some files, however briefly. It opens none of them itself.
class OpenWatch {
public:
  // A file that is not there, or that this user may not read, is left out.
  explicit OpenWatch(const std::vector<std::string>& paths);

  bool saw_an_open() const;

private:
  Descriptor events_;
};

} // namespace rocm_doctor
