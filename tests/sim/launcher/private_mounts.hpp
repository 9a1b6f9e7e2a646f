// Gives this process and its children a /sys and a /dev of their own. It needs no root, changes
// nothing for other processes, and leaves nothing behind.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <system_error>

namespace rocm_doctor::sim {

struct NamespacesForbidden : std::system_error {
  using std::system_error::system_error;
};

// `write_machine` is given an empty folder to work in, and returns the root of the tree that it
// wrote there. That tree's sys and dev replace ours, and the files in its proc cover ours.
// The caller goes on as `user`. Throws NamespacesForbidden or std::system_error.
void enter_machine(uid_t user, const std::function<std::string(const std::string& folder)>& write_machine);

} // namespace rocm_doctor::sim
