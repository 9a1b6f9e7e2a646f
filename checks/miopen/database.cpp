#include "checks/miopen/database.hpp"

#include <memory>
#include <sqlite3.h>
#include <string_view>

namespace rocm_doctor {

std::optional<std::string> damage_in_database(std::string bytes)
{
  // Bytes 18 and 19 of the header are 2 in WAL mode, which a database in memory cannot be in.
  for (std::size_t at = 18; at < 20 && at < bytes.size(); ++at) {
    bytes[at] = bytes[at] == 2 ? '\1' : bytes[at];
  }
  sqlite3* opened = nullptr;
  sqlite3_open(":memory:", &opened);
  const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
  const auto size = static_cast<sqlite3_int64>(bytes.size());
  sqlite3_deserialize(opened, "main", reinterpret_cast<unsigned char*>(bytes.data()), size, size,
                      SQLITE_DESERIALIZE_READONLY);
  // The file is not ours: its schema may not run anything.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  constexpr int max_steps = 50'000'000;
  sqlite3_progress_handler(opened, max_steps, [](void* /*unused*/) { return 1; }, nullptr);

  bool is_sound = true;
  const auto note_answer = [](void* sound, int /*count*/, char** cells, char** /*names*/) {
    *static_cast<bool*>(sound) = cells[0] != nullptr && std::string_view(cells[0]) == "ok";
    return 0;
  };
  const int status = sqlite3_exec(opened, "PRAGMA quick_check(1)", note_answer, &is_sound, nullptr);
  if (status == SQLITE_NOTADB || status == SQLITE_CORRUPT || !is_sound) {
    return sqlite3_errstr(is_sound ? status : SQLITE_CORRUPT);
  }
  return std::nullopt;
}

} // namespace rocm_doctor
