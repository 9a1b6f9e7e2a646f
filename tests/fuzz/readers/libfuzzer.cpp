#include "fuzz/readers/readers.hpp"

#include <cstdint>
#include <cstdlib>

// libFuzzer calls this with each input. FUZZED_READER names the reader.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
  using namespace rocm_doctor;
  static const char* const name = std::getenv("FUZZED_READER");
  static const FuzzedReader* const reader = fuzzed_reader(name == nullptr ? "" : name);
  if (reader == nullptr) {
    std::exit(2);
  }
  reader->read({reinterpret_cast<const char*>(data), size});
  return 0;
}
