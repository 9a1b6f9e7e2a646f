#include "formats/gpu_code/kpack.hpp"

#include "formats/byte_reader.hpp"
#include "formats/message_pack/walk.hpp"

#include <fmt/core.h>

namespace rocm_doctor {
namespace {

struct KpackReferenceListener : MessagePackListener {
  bool key(std::string_view name, int depth) override
  {
    if (depth == 1) {
      member = name;
    }
    return true;
  }

  bool text(std::string_view value, int /*depth*/) override
  {
    if (member == "kernel_name") {
      reference.name = value;
    } else if (member == "kpack_search_paths") {
      reference.search_paths.emplace_back(value);
    }
    return reference.search_paths.size() <= max_kpack_paths && value.size() <= max_kpack_name_bytes;
  }

  std::string member;
  KpackReference reference;
};

struct KpackTableListener : MessagePackListener {
  bool key(std::string_view name, int depth) override
  {
    if (depth == 1) {
      in_contents = name == "toc";
      has_contents = has_contents || in_contents;
    } else if (in_contents && depth == 2) {
      library = name.substr(0, name.rfind('#'));
    } else if (in_contents && depth == 3) {
      names += table[library].emplace(name).second ? 1 : 0;
    }
    return names <= max_kpack_names && name.size() <= max_kpack_name_bytes;
  }

  bool text(std::string_view /*value*/, int /*depth*/) override { return true; }

  KpackTable table;
  std::string library;
  std::size_t names = 0;
  bool in_contents = false;
  bool has_contents = false;
};

} // namespace

Result<KpackReference> read_kpack_reference(const ByteSource& source, ByteRange section)
{
  ByteStream stream(source, Compression::none, section);
  KpackReferenceListener listener;
  if (const Result<void> walked = walk_message_pack(stream, listener); !walked) {
    return fail(walked.error());
  }
  if (listener.reference.name.empty() || listener.reference.search_paths.empty()) {
    return fail(Cause::malformed, "does not say where its GPU code is");
  }
  return std::move(listener.reference);
}

Result<KpackTable> read_kpack_table(const ByteSource& source)
{
  const Result<std::string> header = source.read(0, 16);
  if (!header) {
    return fail(header.error());
  }
  ByteReader reader(*header);
  if (reader.bytes(4) != "KPAK") {
    return fail(Cause::malformed, "is not a kpack archive");
  }
  if (const std::uint32_t version = reader.u32(); version != 1) {
    return fail(Cause::over_limit, fmt::format("is a kpack archive of the unknown version {}", version));
  }
  const std::uint64_t offset = reader.u64();
  if (offset >= source.size()) {
    return fail(Cause::malformed, "is cut short");
  }
  ByteStream stream(source, Compression::none, {.offset = offset, .size = source.size() - offset});
  KpackTableListener listener;
  if (const Result<void> walked = walk_message_pack(stream, listener); !walked) {
    return fail(walked.error());
  }
  if (!listener.has_contents) {
    return fail(Cause::malformed, "has no table of contents");
  }
  return std::move(listener.table);
}

} // namespace rocm_doctor
