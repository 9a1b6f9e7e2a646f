#include "rocm_doctor/document.hpp"

#include <algorithm>
#include <fmt/core.h>

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 64
#include <toml++/toml.h>

namespace rocm_doctor {
namespace {

Document to_document(const toml::node& node, int depth);

// toml++ sorts keys; people expect the order of the file.
Document to_map(const toml::table& table, int depth)
{
  std::vector<std::pair<const toml::key*, const toml::node*>> members;
  for (const auto& [key, member] : table) {
    members.emplace_back(&key, &member);
  }
  std::sort(members.begin(), members.end(), [](const auto& left, const auto& right) {
    return left.first->source().begin < right.first->source().begin;
  });
  Document map = Document::map();
  for (const auto& [key, member] : members) {
    map.set(std::string(key->str()), to_document(*member, depth + 1));
  }
  return map;
}

Value to_scalar(const toml::node& node)
{
  if (const auto* text = node.as_string()) {
    return Value(text->get());
  }
  if (const auto* integer = node.as_integer()) {
    return Value(integer->get());
  }
  if (const auto* real = node.as_floating_point()) {
    return Value(real->get());
  }
  if (const auto* flag = node.as_boolean()) {
    return Value(flag->get());
  }
  if (const auto* date = node.as_date()) {
    return Value(fmt::format("{:04}-{:02}-{:02}", date->get().year, date->get().month, date->get().day));
  }
  throw BadInput(fmt::format("line {}: a time of day is not expected", node.source().begin.line));
}

Document to_document(const toml::node& node, int depth)
{
  if (depth > max_document_depth) {
    throw BadInput(fmt::format("is nested more than {} levels deep", max_document_depth));
  }
  Document document = Document::list();
  if (const toml::table* table = node.as_table()) {
    document = to_map(*table, depth);
  } else if (const toml::array* array = node.as_array()) {
    for (const toml::node& item : *array) {
      document.push(to_document(item, depth + 1));
    }
  } else {
    document = Document(to_scalar(node));
  }
  document.set_line(static_cast<int>(node.source().begin.line));
  return document;
}

} // namespace

Result<Document> parse_toml(std::string_view text)
{
  const toml::parse_result parsed = toml::parse(text);
  if (!parsed) {
    const toml::parse_error& error = parsed.error();
    return fail(Cause::malformed, fmt::format("line {}: {}", error.source().begin.line, error.description()));
  }
  try {
    return to_document(parsed.table(), 0);
  } catch (const BadInput& error) {
    return fail(Cause::malformed, error.what());
  }
}

} // namespace rocm_doctor
