#include "fuzz/readers/readers.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

// libFuzzer calls this with each input. FUZZED_READER names the reader.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
  using namespace rocm_doctor;
  static const char* const name = std::getenv("FUZZED_READER");
  static const auto reader =
      std::ranges::find(fuzzed_readers(), name == nullptr ? "" : name, &FuzzedReader::name);
  if (reader == fuzzed_readers().end()) {
    std::exit(2);
  }
  reader->read({reinterpret_cast<const char*>(data), size});
  return 0;
}
