#include "targets/table.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "targets/type_list.h"
#include "targets/wording.h"

namespace litho::targets {
namespace {

std::vector<std::string> names_in(const OperatorSet& operators) {
  std::vector<std::string> names = operators.builtins;
  names.insert(names.end(), operators.customs.begin(), operators.customs.end());
  return names;
}

/// A rule as a line of the table.
std::string word_rule(const Rule& rule) {
  if (!rule.require) {
    return rule.when ? fmt::format("if {}: {}", word_fact(*rule.when), rule.note) : rule.note;
  }
  return rule.reason + (rule.verdict == Verdict::Unknown ? " [unknown]" : "");
}

SupportRow table_row(const Profile& profile, const Row& row, const OperatorInfo& op) {
  SupportRow result = {row.name, {op.name}, row.becomes, row.verdict, word_types(row.types), {}, row.notes};
  if (row.when) {
    result.restrictions.push_back("this row is for when " + word_fact(row.when->root));
  }
  if (!row.reason.empty()) {
    result.notes.push_back(row.reason);
  }
  if (!row.types.plain.empty() && row.types.subject != TypeList().subject) {
    result.notes.push_back("the types are those of " + name_of(row.types.subject));
  }
  for (const Rule& rule : profile.rules) {
    if (row.verdict != Verdict::No && !rule.only.empty() && rule.applies_to(op, &row)) {
      (rule.require ? result.restrictions : result.notes).push_back(word_rule(rule));
    }
  }
  return result;
}

}  // namespace

std::vector<SupportRow> support_table(const Profile& profile) {
  std::vector<SupportRow> table;
  for (const Row& row : profile.rows) {
    // A rule may apply to only some of a row's operators, which then get a row of their own.
    const auto first = std::ssize(table);
    const std::vector<std::string> names = names_in(row.operators);
    for (std::size_t i = 0; i < names.size(); ++i) {
      SupportRow wanted = table_row(profile, row, {names[i], i >= row.operators.builtins.size()});
      const auto alike = std::find_if(table.begin() + first, table.end(), [&](const SupportRow& other) {
        return other.restrictions == wanted.restrictions && other.notes == wanted.notes;
      });
      if (alike != table.end()) {
        alike->operators.push_back(names[i]);
      } else {
        table.push_back(std::move(wanted));
      }
    }
  }
  return table;
}

std::vector<std::string> general_restrictions(const Profile& profile) {
  std::vector<std::string> lines;
  for (const Rule& rule : profile.rules) {
    if (rule.only.empty()) {
      std::vector<std::string> excepted = names_in(rule.except.operators);
      excepted.insert(excepted.end(), rule.except.rows.begin(), rule.except.rows.end());
      lines.push_back(word_rule(rule) + (excepted.empty() ? "" : ", except in " + word_list(excepted, "and")));
    }
  }
  if (profile.reads_first_subgraph_only) {
    lines.emplace_back("only the first subgraph is read");
  }
  lines.emplace_back(profile.other_operators == Verdict::No ? "an operator that is not listed is not supported"
                                                            : "of an operator that is not listed, nothing is known");
  return lines;
}

}  // namespace litho::targets
