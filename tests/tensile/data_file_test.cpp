#include "formats/tensile/data_file.hpp"

#include "formats/message_pack/walk.hpp"
#include "support/catch.hpp"
#include "support/gpu_code.hpp"

#include <fmt/core.h>

namespace rocm_doctor {
namespace {

using Names = std::vector<std::string>;

Result<TensileFile> read_bytes(std::string_view bytes, Compression compression = Compression::none)
{
  return read_tensile_file(MemorySource(bytes), compression);
}

std::string sample_file()
{
  return message_pack_of(R"({
    "solutions": [
      {"name": "a", "taskPredicate": {"type": "TruePred"}, "sizeMapping": {"sourceKernel": false, "packed": true}},
      {"name": "b", "later": 1, "hardwarePredicate": {"type": "Processor", "value": "gfx803"}}],
    "library": {"type": "Hardware", "rows": [
      {"predicate": {"type": "And", "value": [{"value": "gfx90a", "type": "Processor"}, {"type": "CUCount", "value": 104}]},
       "library": {"type": "Placeholder", "value": "first"}},
      {"predicate": {"type": "TypesEqual", "value": ["Half", "Half"]},
       "library": {"type": "Placeholder", "value": "second"}}]}})");
}

} // namespace

TEST_CASE("a data file gives its types, processors, shards and kinds of kernel")
{
  const Compression compression = GENERATE(Compression::none, Compression::zlib);
  const TensileFile file = required(
      read_bytes(compression == Compression::none ? sample_file() : compressed(sample_file(), compression),
                 compression));

  CHECK(file.types ==
        Names{"And", "CUCount", "Hardware", "Placeholder", "Processor", "TruePred", "TypesEqual"});
  CHECK(file.processors == Names{"gfx90a"});
  CHECK(file.shards == Names{"first", "second"});
  CHECK(file.solution_keys == Names{"name", "sizeMapping", "taskPredicate"});
  CHECK(file.solutions == 2);
  CHECK(file.has_assembly_kernels);
  CHECK_FALSE(file.has_source_kernels);
}

TEST_CASE("every truncation of a data file is malformed")
{
  const Compression compression = GENERATE(Compression::none, Compression::zlib);
  const std::string bytes =
      compression == Compression::none ? sample_file() : compressed(sample_file(), compression);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CAPTURE(size);
    const Result<TensileFile> file = read_bytes(bytes.substr(0, size), compression);
    REQUIRE_FALSE(file);
    REQUIRE(file.error().cause == Cause::malformed);
  }
}

TEST_CASE("no damaged byte crashes the reader of data files")
{
  const std::string bytes = sample_file();
  std::size_t refused = 0;
  for (std::size_t position = 0; position < bytes.size(); ++position) {
    for (const char damage : {'\xC1', '\xDF', '\xC9'}) {
      std::string damaged = bytes;
      damaged[position] = damage;
      refused += read_bytes(damaged) ? 0 : 1;
    }
  }
  CHECK(refused > bytes.size() / 2);
}

TEST_CASE("names are read across the seams between chunks")
{
  std::string rows;
  for (int row = 0; row < 8000; ++row) {
    rows += fmt::format(R"({{"type": "Placeholder", "value": "shard {:05}"}},)", row);
  }
  const TensileFile file = required(read_bytes(message_pack_of(R"({"library": [)" + rows + "0]}")));

  CHECK(file.types == Names{"Placeholder"});
  CHECK(file.shards.size() == 8000);
  CHECK(file.shards.back() == "shard 07999");
}

TEST_CASE("what is not Tensile data is refused by name")
{
  const std::string too_long = "\xDB\x7F\xFF\xFF\xFF" + std::string(2 * max_message_pack_string_bytes, 'x');
  const auto [bytes, cause, detail] = GENERATE_COPY(table<std::string, Cause, std::string>({
      {"", Cause::malformed, "is empty"},
      {"version https://git-lfs.github.com/spec/v1\n", Cause::malformed, "is not Tensile data"},
      {std::string(100, '\0'), Cause::malformed, "is not Tensile data"},
      {"\x81\xC1", Cause::malformed, "is not MessagePack"},
      {"\xDD\xFF\xFF\xFF\xFF", Cause::malformed, "is cut short"},
      {too_long, Cause::malformed, "holds a string of over 1 MiB"},
      {std::string(1000, '\x91'), Cause::over_limit, "nests deeper than 128 levels"},
  }));
  const Result<TensileFile> file = read_bytes(bytes);

  REQUIRE_FALSE(file);
  CHECK(file.error().cause == cause);
  CHECK(file.error().detail == detail);
}

TEST_CASE("reading a data file stops at the deadline")
{
  const std::string bytes = sample_file();
  const auto file = read_tensile_file(MemorySource(bytes), Compression::none, Deadline::in_milliseconds(0));

  REQUIRE_FALSE(file);
  CHECK(file.error().cause == Cause::timed_out);
}

} // namespace rocm_doctor
