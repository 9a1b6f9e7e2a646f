#pragma once

#include "report/compare/profile.hpp"
#include "report/screen.hpp"

namespace rocm_doctor {

struct Difference {
  std::string trait;
  std::string usual;
  std::string here;
};

// Nodes that differ from the usual in the same way.
struct OddGroup {
  std::vector<std::string> nodes;
  std::vector<Difference> differences; // findings, then the likely culprits first
};

struct Unreadable {
  std::string file;
  std::string reason;
};

struct Comparison {
  std::size_t node_count = 0;
  std::vector<std::string> usual_nodes; // of two reports, the first
  std::vector<OddGroup> odd_groups;     // the smallest first
  std::vector<Unreadable> unreadable;
};

// Takes reports one at a time, and keeps one profile for all identical nodes.
class Fleet {
public:
  // A GPU is slow below this share of its model's usual speed.
  static constexpr double slow_share = 0.75;

  void add(std::string node, const Report& report);
  // Of two reports the first is the usual one. Of more, each trait's commonest value is.
  Comparison compare() const;

private:
  struct Node {
    std::string name;
    std::size_t profile = 0;
    std::vector<Speed> speeds;
  };

  std::map<Trait, std::string> usual_values() const;
  std::map<std::string, double> usual_speeds() const;

  std::vector<Node> nodes_;
  std::vector<Profile> profiles_;
  std::map<std::string, std::size_t> profile_by_fingerprint_;
};

std::string render_comparison_text(const Comparison& comparison, const ScreenStyle& style);
std::string render_comparison_json(const Comparison& comparison);

} // namespace rocm_doctor
