#include "rules/validation.hpp"

#include "rocm_doctor/facts/system.hpp"
#include "rocm_doctor/text.hpp"
#include "rules/fixes.hpp"
#include "rules/ranking.hpp"

#include <algorithm>
#include <fmt/core.h>

namespace rocm_doctor {
namespace {

void validate_ids(const std::vector<std::string>& ids, const RuleSet& rules)
{
  for (const std::string& id : ids) {
    if (id.find_first_of("*?[") == std::string::npos && rules.find(id) == nullptr) {
      throw BadInput(fmt::format("there is no rule {}", id));
    }
  }
}

void validate_signature_ids(const std::vector<std::string>& ids, const RuleSet& rules)
{
  for (const std::string& id : ids) {
    if (find_signature(rules.signatures, id) == nullptr) {
      throw BadInput(fmt::format("there is no signature {}", id));
    }
  }
}

void inherit_causes(Signature& signature, const RuleSet& rules)
{
  std::vector<std::string> visited = {signature.id};
  for (std::string like = signature.like; !like.empty();) {
    validate_signature_ids({like}, rules);
    if (contains(visited, like)) {
      throw BadInput("`like` leads in a circle");
    }
    visited.push_back(like);
    const Signature& other = *find_signature(rules.signatures, like);
    for (const PossibleCause& cause : other.causes) {
      if (std::ranges::count(signature.causes, cause.rule, &PossibleCause::rule) == 0) {
        signature.causes.push_back(cause);
      }
    }
    like = other.like;
  }
}

void validate_signature(Signature& signature, const RuleSet& rules)
{
  if (const Signature* first = find_signature(rules.signatures, signature.id); first != &signature) {
    throw BadInput("that id is taken, in " + first->file);
  }
  // A test does this for the built-in ones, so that a run without a log need not.
  if (!signature.built_in) {
    std::ranges::for_each(signature.patterns, check_pattern);
    for (const PossibleCause& cause : signature.causes) {
      if (rules.find(cause.rule) == nullptr) {
        throw BadInput(fmt::format("there is no rule {}", cause.rule));
      }
    }
    validate_ids(signature.favours, rules);
    validate_ids(signature.rules_out, rules);
  }
  validate_signature_ids(signature.only_with, rules);
  validate_signature_ids(signature.not_with, rules);
  validate_signature_ids(signature.sure_with, rules);
  inherit_causes(signature, rules);
}

void validate_tables(const Rule& rule, const Facts& schema)
{
  for (const std::string& table : rule.optional_tables) {
    if (!contains(rule.tables, table)) {
      throw BadInput(fmt::format("`optional` names {}, which the query does not read", table));
    }
  }
  for (const std::string& needed : rule.needed_columns) {
    const Table* table = schema.find(before(needed, "."));
    if (table == nullptr || !contains(rule.tables, table->name) || !table->column_index(after(needed, "."))) {
      throw BadInput(fmt::format("`needs` names {}, which is no table.column that the query reads", needed));
    }
  }
}

void validate_fix(const FixRule& fix, const Rule& rule, Bindings bindings, Database& database)
{
  if (!fix.condition.empty()) {
    required(database.inspect(condition_query(fix.condition, rule.columns)));
  }
  fill_text(fix.say, bindings);
  fill_text(fix.confirm, bindings);
  for (const VariableChange& change : fix.changes) {
    fill_value(change.name, bindings);
    fill_value(change.value.value_or(""), bindings);
  }
  Value& family = std::ranges::find(bindings.values, "system.family", &Evidence::name)->value;
  for (const std::string& command : fix.commands) {
    for (const std::string& name : split_words(contains(command, "{@") ? names_of(Family{}) : "other")) {
      family = Value(name);
      fill_command(command, bindings);
    }
  }
}

void validate_rule(Rule& rule, const RuleSet& rules, const Facts& schema, Database& database)
{
  if (const Rule* first = rules.find(rule.id); first != &rule) {
    throw BadInput("that id is taken, in " + first->origin.file);
  }
  QueryShape shape = required(database.inspect(rule.query));
  rule.tables = std::move(shape.tables);
  rule.columns = std::move(shape.columns);
  validate_tables(rule, schema);
  validate_ids(rule.explains, rules);
  validate_signature_ids(rule.symptoms, rules);

  std::vector<Evidence> row;
  for (const std::string& column : rule.columns) {
    if (std::ranges::count(rule.columns, column) > 1) {
      throw BadInput("the query returns two columns named " + column);
    }
    row.push_back({.name = column});
  }
  const Bindings bindings = bindings_for(row, schema, rules);
  for (const std::string* text : {&rule.title, &rule.why, &rule.brief}) {
    fill_text(*text, bindings);
  }
  for (const FixRule& fix : rule.fixes) {
    validate_fix(fix, rule, bindings, database);
  }
}

} // namespace

void validate(RuleSet& rules, const Facts& schema)
{
  Database database(schema);
  database.load(findings_table({}));
  for (Rule& rule : rules.rules) {
    try {
      if (rule.columns.empty()) {
        validate_rule(rule, rules, schema, database);
      }
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}: rule {}: {}", rule.origin.file, rule.id, error.what()));
    }
  }
  for (Signature& signature : rules.signatures) {
    try {
      validate_signature(signature, rules);
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}: signature {}: {}", signature.file, signature.id, error.what()));
    }
  }
  for (const LineRule& line : rules.lines) {
    try {
      required(database.inspect(line.query));
      validate_ids(line.covers, rules);
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("{}: line {}: {}", line.origin.file, line.label, error.what()));
    }
  }
}

} // namespace rocm_doctor
