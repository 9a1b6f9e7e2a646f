#include "report/redaction.hpp"

#include "rocm_doctor/facts/system.hpp"
#include "rocm_doctor/stand_ins.hpp"
#include "rocm_doctor/text.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <re2/re2.h>

namespace rocm_doctor {
namespace {

// Names that stock images give everyone. They reveal nothing, and taking them out of every text would
// break paths such as /opt/rocm and /usr/lib/ollama.
constexpr std::string_view stock_names =
    "root nobody user admin ubuntu debian fedora arch archlinux nixos gentoo centos rocky localhost docker "
    "podman "
    "runner vagrant ec2-user jovyan ollama llama rocm amd amdgpu radeon hip gpu render video node test dev "
    "build "
    "app lib bin usr opt home python pytorch torch conda slurm linux server desktop host workstation";

// The first group of each pattern is what must go.
struct Shape {
  std::string_view kind;
  RE2 pattern;
};

const auto& private_shapes()
{
  static const Shape shapes[] = {
      {"secret", {R"(://([^/\s:@<]+:[^/\s@]+)@)"}},
      {"secret", {R"((?i)\b(?:bearer|authorization:\s*(?:basic|token))\s+([\w.~+/=-]{8,}))"}},
      {"secret",
       {R"((?i)(?:token|secret|passw(?:or)?d|passphrase|api[_-]?key|(?:access|private|secret)[_-]?key)"
        R"((?:_id)?|credentials?|signature|\bsig)["']?\s*[=:]\s*("[^"<][^"]*"|'[^'<][^']*'|[^\s"'<,;&]+))"}},
      {"secret", {R"((?i)--[\w-]*(?:token|secret|password|api-?key)\s+([^\s<-]\S*))"}},
      {"secret",
       {R"(\b((?:hf_|gh[opsu]_|github_pat_|glpat-|sk-|xox[abp]-)[\w-]{16,}|A[KS]IA[A-Z0-9]{16}|)"
        R"(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+))"}},
      {"uuid", {R"((?i)\b(GPU-[0-9a-f]{4,}(?:-[0-9a-f]{4,})*)\b)"}},
      {"address", {R"(\b([\w.+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})\b)"}},
      {"address", {R"((?i)(?:^|[^\w:])((?:[0-9a-f]{2}:){5}[0-9a-f]{2})\b)"}},
      {"address",
       {R"((?i)(?:^|[^\w:])((?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|[0-9a-f]{4}(?::[0-9a-f]{1,4})*::)"
        R"([0-9a-f]{1,4}(?::[0-9a-f]{1,4})*)\b)"}},
      // Not after a letter, a dot or a dash, where four numbers are a version.
      {"address",
       {R"((?:^|[\s=@(\[,"']|//)((?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(?:25[0-5]|2[0-4]\d|1?\d?\d)))"
        R"((?:$|[^\w.+-]|\.\s|\.$))"}},
      {"user", {R"((?:^|[^\w.~-])(?:/var|/mnt/[a-z])?/(?:home|Users)/([^/\s:"'<`]+))"}},
  };
  return shapes;
}

bool is_name_letter(char letter)
{
  return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

// Where it stands on its own: "ann" in "/scratch/ann_runs", but not in "channel" or in a stand-in.
std::string replace_word(std::string_view text, std::string_view word, std::string_view stand_in)
{
  std::string replaced;
  std::size_t copied = 0;
  for (std::size_t start = text.find(word); start != std::string_view::npos;
       start = text.find(word, start + 1)) {
    const std::size_t end = start + word.size();
    const bool is_folder = word.starts_with('/');
    const auto joins = [&](char letter) {
      return is_name_letter(letter) || (is_folder && contains("._-", {&letter, 1}));
    };
    if (start >= copied && (start == 0 || !joins(text[start - 1])) &&
        (end == text.size() || !joins(text[end]))) {
      replaced.append(text.substr(copied, start - copied)).append(stand_in);
      copied = end;
    }
  }
  return replaced.append(text.substr(copied));
}

class Redactor {
public:
  explicit Redactor(const Facts& facts)
  {
    const System system = facts.only<System>();
    if (system.home && system.home->size() > 1 && is_personal_home(*system.home, system)) {
      known_.push_back({*system.home, std::string(home_stand_in)});
    }
    if (system.user && is_revealing(*system.user)) {
      known_.push_back({*system.user, std::string(user_stand_in)});
    }
    for (const Table& table : facts.tables()) {
      for (const Row& row : table.rows) {
        for (std::size_t index = 0; index < row.size(); ++index) {
          learn(table.columns[index].privacy, row[index].text());
        }
      }
    }
    named_ = known_;
    // A host's full name before its short one, and a home folder before the user's name in it.
    std::ranges::stable_sort(named_, std::greater(), [](const StandIn& one) { return one.value.size(); });
  }

  std::string operator()(std::string text)
  {
    for (const Shape& shape : private_shapes()) {
      if (shape.kind != "user") {
        text = without(shape, text);
      }
    }
    for (const auto& [value, stand_in] : named_) {
      text = replace_word(text, value, stand_in);
    }
    return without(*std::rbegin(private_shapes()), text);
  }

private:
  struct StandIn {
    std::string value;
    std::string text;
  };

  static bool is_revealing(std::string_view name)
  {
    return name.size() > 1 && !name.starts_with('<') && !position_of_word(stock_names, to_lower(name));
  }

  // A service's home, such as /usr/share/ollama, is no secret, and "$HOME" would name another's.
  static bool is_personal_home(const std::string& home, const System& system)
  {
    return home.starts_with("/home/") || is_revealing(system.user.value_or("unknown"));
  }

  void learn(Privacy privacy, const std::string& value)
  {
    if (privacy == Privacy::none || !is_revealing(value) || value == "GPU-XX") {
      return;
    }
    if (privacy == Privacy::host_name) {
      const std::string stand_in = stand_in_for("host", value);
      if (const std::string short_name(before(value, ".")); short_name != value && is_revealing(short_name)) {
        known_.push_back({short_name, stand_in});
      }
    } else if (privacy == Privacy::serial) {
      stand_in_for(value.starts_with("GPU-") ? "uuid" : "serial", value);
    } else if (privacy == Privacy::user_name) {
      stand_in_for("user", value);
    }
  }

  std::string stand_in_for(std::string_view kind, const std::string& value)
  {
    if (const auto found = std::ranges::find(known_, value, &StandIn::value); found != known_.end()) {
      return found->text;
    }
    const std::string stem = fmt::format("<{}-", kind);
    const auto number =
        std::ranges::count_if(known_, [&](const StandIn& one) { return one.text.starts_with(stem); });
    return known_.emplace_back(StandIn{value, fmt::format("{}{}>", stem, number + 1)}).text;
  }

  std::string without(const Shape& shape, const std::string& text)
  {
    std::string kept;
    std::size_t copied = 0;
    re2::StringPiece groups[2];
    while (shape.pattern.Match(text, copied, text.size(), RE2::UNANCHORED, groups, 2)) {
      const std::size_t start = groups[1].data() - text.data();
      const std::string value(groups[1].data(), groups[1].size());
      kept.append(text, copied, start - copied)
          .append(is_revealing(value) ? stand_in_for(shape.kind, value) : value);
      copied = start + value.size();
    }
    return kept.append(text, copied);
  }

  std::vector<StandIn> known_;
  std::vector<StandIn> named_; // those from private columns, which are looked for in every text
};

void redact_facts(Redactor& redacted, Facts& facts, std::vector<CheckRecord>& checks)
{
  for (Table table : std::vector(facts.tables())) {
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
      const Column& column = table.columns[index];
      if (column.type != Type::text || column.privacy == Privacy::published) {
        continue;
      }
      for (Row& row : table.rows) {
        row[index] = row[index].is_null() ? Value() : Value(redacted(row[index].text()));
      }
    }
    const Coverage coverage = facts.coverage_of(table.name);
    facts.declare(std::move(table), coverage);
  }
  for (CheckRecord& check : checks) {
    check.outcome.reason = redacted(check.outcome.reason);
  }
}

} // namespace

void redact(Facts& facts, std::vector<CheckRecord>& checks)
{
  Redactor redacted(facts);
  redact_facts(redacted, facts, checks);
}

void redact_with_findings(Report& report)
{
  Redactor redacted(report.facts);
  redact_facts(redacted, report.facts, report.checks);
  for (Finding& finding : report.findings) {
    finding.title = redacted(finding.title);
    for (Evidence& evidence : finding.evidence) {
      evidence.value =
          evidence.value.type() == Type::text ? Value(redacted(evidence.value.text())) : evidence.value;
    }
  }
}

} // namespace rocm_doctor
