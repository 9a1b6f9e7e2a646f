#include "formats/tensile/data_file.hpp"

#include "formats/message_pack/walk.hpp"

#include <array>
#include <set>

namespace rocm_doctor {
namespace {

// A large file repeats a few dozen names a million times, so recent ones are recognised without a search.
class NameSet {
public:
  bool add(std::string_view name)
  {
    if (name.empty()) {
      return true;
    }
    const std::size_t hash = name.size() * 31 + static_cast<unsigned char>(name.front()) * 7 +
                             static_cast<unsigned char>(name[name.size() / 2]) * 3 +
                             static_cast<unsigned char>(name[name.size() * 3 / 4]);
    std::string_view& recent = recent_[hash % recent_.size()];
    if (recent != name) {
      auto found = names_.find(name);
      recent = *(found != names_.end() ? found : names_.emplace(name).first);
    }
    return names_.size() <= max_tensile_names && name.size() <= max_tensile_name_bytes;
  }

  std::vector<std::string> sorted() const { return {names_.begin(), names_.end()}; }

private:
  std::set<std::string, std::less<>> names_;
  std::array<std::string_view, 509> recent_{};
};

class TensileListener : public MessagePackListener {
public:
  bool key(std::string_view name, int depth) override
  {
    key_ = name == "type" ? Key::type : name == "value" ? Key::value : Key::other;
    key_depth_ = depth;
    if (depth == 1) {
      part_ = name == "solutions" ? Part::solutions : name == "library" ? Part::library : Part::other;
      has_library_ = has_library_ || part_ == Part::library;
    } else if (part_ == Part::solutions) {
      return solution_key(name, depth);
    }
    return true;
  }

  void start_map(int depth) override
  {
    if (part_ == Part::library) {
      nodes_[depth].names = nullptr;
      nodes_[depth].value.clear();
    } else if (part_ == Part::solutions && depth == solution_depth) {
      ++file_.solutions;
    }
  }

  bool text(std::string_view value, int depth) override
  {
    if (key_ == Key::other || depth != key_depth_) {
      return true;
    }
    if (key_ == Key::type && !types_.add(value)) {
      return false;
    }
    return part_ != Part::library || node_member(nodes_[depth], value);
  }

  void flag(bool value) override
  {
    if (key_ == Key::source_kernel) {
      (value ? file_.has_source_kernels : file_.has_assembly_kernels) = true;
    }
  }

  Result<TensileFile> finish()
  {
    if (!has_library_) {
      return fail(Cause::malformed, "is not Tensile data");
    }
    file_.types = types_.sorted();
    file_.processors = processors_.sorted();
    file_.shards = shards_.sorted();
    file_.solution_keys = solution_keys_.sorted();
    return std::move(file_);
  }

private:
  enum class Part { other, solutions, library };
  enum class Key { other, type, value, source_kernel };

  // A map's members come in any order, so its type and value wait here for each other.
  struct Node {
    NameSet* names = nullptr;
    std::string value;
  };

  static constexpr int solution_depth = 3;

  bool solution_key(std::string_view name, int depth)
  {
    if (depth != solution_depth) {
      key_ = name == "sourceKernel" ? Key::source_kernel : key_;
      return true;
    }
    return file_.solutions > 1 || solution_keys_.add(name);
  }

  bool node_member(Node& node, std::string_view text)
  {
    if (key_ == Key::value) {
      node.value = text;
    } else {
      node.names = text == "Placeholder" ? &shards_ : text == "Processor" ? &processors_ : nullptr;
    }
    return node.names == nullptr || node.names->add(node.value);
  }

  TensileFile file_;
  NameSet types_;
  NameSet processors_;
  NameSet shards_;
  NameSet solution_keys_;
  std::array<Node, max_message_pack_depth + 1> nodes_;
  Part part_ = Part::other;
  Key key_ = Key::other;
  int key_depth_ = 0;
  bool has_library_ = false;
};

} // namespace

Result<TensileFile> read_tensile_file(const ByteSource& source, Compression compression, Deadline deadline)
{
  ByteStream stream(source, compression);
  TensileListener listener;
  if (const Result<void> walked = walk_message_pack(stream, listener, deadline); !walked) {
    return fail(walked.error());
  }
  // A compressed stream has its checksum at the end.
  char extra = 0;
  if (const Result<std::size_t> end = stream.read_some(&extra, 1); !end) {
    return fail(end.error());
  }
  return listener.finish();
}

} // namespace rocm_doctor
