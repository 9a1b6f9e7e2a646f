#include "fuzz/readers/readers.hpp"
#include "host/host.hpp"
#include "report/broken_machine.hpp"
#include "rocm_doctor/text.hpp"
#include "support/catch.hpp"

#include <fmt/core.h>
#include <random>

using namespace rocm_doctor;
using Seeds = std::vector<std::string>;

namespace {

std::string compiled_bundle(const char* compression)
{
  return output_of({"clang++-22", "-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", compression,
                    "--offload-arch=gfx90a:xnack+", "--offload-arch=gfx11-generic", "-c", "-", "-o", "-"},
                   "");
}

Seeds sysfs_seeds()
{
  const Tree& machine = fuzzed_machine();
  Seeds seeds;
  for (const std::string& file :
       split_lines(output_of({"find", machine.top(), "-type", "f", "-printf", "/%P\\n"}))) {
    seeds.push_back(file + "\n" + machine.read(file) + fuzzed_file_end);
  }
  std::ranges::sort(seeds);
  return seeds;
}

Seeds seeds_for(std::string_view reader)
{
  const Machine machine = broken_machine();
  if (reader == "elf") {
    return {machine.read("/opt/rocm/lib/libhsa-runtime64.so.1")};
  }
  if (reader == "loader-cache") {
    return {machine.read("/etc/ld.so.cache")};
  }
  if (reader == "bundles") {
    return {compiled_bundle("--offload-compress"), compiled_bundle("--no-offload-compress")};
  }
  if (reader == "report") {
    return {check_machine(machine, {"--json", "--no-redact"}).out,
            check_machine(machine, {"--format", "markdown"}).out};
  }
  if (reader == "rule-file") {
    return {
        replace_all(read_file(source_file("packaging/plugin-example/rules.d/temperatures.toml")), "gemm.slow",
                    "a.b") +
        "[[rule]]\nid='a.b'\nseverity='note'\nsummary='s'\nwhen='SELECT name FROM "
        "variables'\ntitle='[{name}]'\n"
        "why='{system.user}'\n[[rule.fix]]\nif='name>0'\nsay='s'\nset={A='{name}'}\nrun=['{@x} {name...}']\n"
        "[snippet.x]\nother='y'\n"};
  }
  return reader == "sysfs" ? sysfs_seeds() : Seeds{};
}

std::string mutated(std::string bytes, std::mt19937& random)
{
  for (unsigned edits = 1 + random() % 4; edits > 0 && !bytes.empty(); --edits) {
    // Headers are at the start, so half of the edits go there.
    const std::size_t place =
        random() % (random() % 2 == 0 ? bytes.size() : std::min<std::size_t>(bytes.size(), 256));
    switch (random() % 4) {
    case 0:
      bytes[place] = static_cast<char>(random());
      break;
    case 1:
      bytes.replace(place, 8, 8, random() % 2 == 0 ? '\xff' : '9');
      break;
    case 2:
      bytes.erase(place, random() % 16);
      break;
    default:
      bytes.insert(place, bytes.substr(random() % bytes.size(), random() % 32));
    }
  }
  return bytes;
}

} // namespace

TEST_CASE("every reader accepts its seeds, and survives them damaged")
{
  for (const auto& [name, read] : fuzzed_readers()) {
    CAPTURE(name);
    const Seeds seeds = seeds_for(name);
    if (seeds.empty()) {
      continue; // TODO
    }
    REQUIRE_FALSE(seeds.empty());
    CHECK(read(seeds.front()));
    CHECK(read(seeds.back()));
    const bool is_slow = name == "report" || name == "sysfs" || name == "rule-file";
    std::mt19937 random(seeds.size()); // NOLINT(bugprone-random-generator-seed): the same run every time
    for (int run = 0; run < (is_slow ? 60 : 2000); ++run) {
      CAPTURE(run);
      REQUIRE_NOTHROW(read(mutated(seeds[random() % seeds.size()], random)));
    }
  }
}

// Hidden: `./dev fuzz` calls it to start libFuzzer's corpus.
TEST_CASE("write the seeds into the current folder", "[.seeds]")
{
  for (const FuzzedReader& reader : fuzzed_readers()) {
    output_of({"mkdir", "-p", std::string(reader.name)});
    for (int number = 0; const std::string& seed : seeds_for(reader.name)) {
      output_of({"tee", fmt::format("{}/seed-{}", reader.name, number++)}, seed);
    }
  }
}
