#pragma once

#include <optional>
#include <string>

namespace rocm_doctor {

// SQLite's complaint about a database with these bytes, or nothing if it is sound. The check runs on this
// copy in memory, so it takes no lock and leaves no journal.
std::optional<std::string> damage_in_database(std::string bytes);

} // namespace rocm_doctor
