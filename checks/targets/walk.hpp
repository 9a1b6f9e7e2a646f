#pragma once

#include "checks/context.hpp"

namespace rocm_doctor {

// Lists a tree, shallow folders first. It follows no link to a folder, so it cannot loop.
class Walk {
public:
  static constexpr std::size_t max_entries = 2'000'000;

  struct Listing {
    std::string folder;
    int depth = 0;
    std::vector<FolderEntry> entries;
  };

  // The limit on entries holds for all trees of one Walk together.
  Walk(const Context& context, int max_depth) : context_(context), max_depth_(max_depth) {}

  void start(const std::string& top);
  // Nothing at the tree's end, the limit or the deadline.
  std::optional<Listing> next();
  // Why the listings may not be all.
  const std::optional<std::string>& gap() const { return gap_; }

private:
  const Context& context_;
  int max_depth_;
  std::vector<Listing> pending_;
  std::size_t position_ = 0;
  std::size_t entries_seen_ = 0;
  std::optional<std::string> gap_;
};

} // namespace rocm_doctor
