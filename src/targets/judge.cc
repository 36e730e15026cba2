#include "targets/judge.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "targets/evaluate.h"
#include "targets/likeness.h"
#include "targets/totals.h"
#include "targets/type_list.h"
#include "targets/wording.h"
#include "tflite/option_tables.h"
#include "tflite/single_operator.h"

namespace litho::targets {
namespace {

std::string reason_for_operator(Verdict verdict) {
  return verdict == Verdict::No ? "the target does not have this operator"
                                : "the target's source does not say whether it has this operator";
}

std::string reason_of(const Row& row) { return row.reason.empty() ? reason_for_operator(row.verdict) : row.reason; }

Truth applies(const Rule& rule, const Context& context) { return rule.when ? test(*rule.when, context) : Truth::True; }

/// One finding, for the first member of the rule's group that breaks it.
std::optional<Finding> check_rule(const Rule& rule, const Context& whole) {
  std::optional<Failure> broken;
  std::optional<Failure> in_doubt;
  int count = 0;
  for_each_context(rule.group, whole, [&](const Context& context) {
    const Truth when = applies(rule, context);
    if (when == Truth::False || when == Truth::Absent) {
      return;
    }
    const Truth required = test(*rule.require, context);
    if (required == Truth::False && when == Truth::True) {
      if (count++ == 0) {
        broken = word_failure(*rule.require, context);
      }
    } else if ((required == Truth::False || required == Truth::Unreadable) && !in_doubt) {
      in_doubt = word_failure(*rule.require, context);
    }
  });
  if (broken) {
    const std::string others = count > 1 ? fmt::format(", and likewise {} more", count - 1) : "";
    return Finding{rule.verdict, rule.name, rule.reason, broken->found + others, broken->limit, rule.hint};
  }
  if (in_doubt) {
    return Finding{Verdict::Unknown, rule.name,
                   "without the values of an operand, it cannot be told whether this holds: " + rule.reason,
                   in_doubt->found, in_doubt->limit};
  }
  return std::nullopt;
}

bool applies_to_any(const Rule& rule, const Context& whole) {
  bool is_met = false;
  for_each_context(rule.group, whole, [&](const Context& context) { is_met |= applies(rule, context) == Truth::True; });
  return is_met;
}

/// With a group, it must hold for one member and fail for none.
bool holds(const Condition& condition, const Context& whole) {
  bool is_met = false;
  bool is_broken = false;
  for_each_context(condition.group, whole, [&](const Context& context) {
    const Truth truth = test(condition.root, context);
    is_met |= truth == Truth::True;
    is_broken |= truth == Truth::False;
  });
  return is_met && !is_broken;
}

/// A row, or null for none, and the rules for operators of one name that take it.
struct Treatment {
  const Row* row = nullptr;
  std::vector<const Rule*> rules;
};

Treatment treatment_by(const Profile& profile, const Row* row, const OperatorInfo& op) {
  Treatment treatment = {row};
  for (const Rule& rule : profile.rules) {
    if (rule.applies_to(op, row)) {
      treatment.rules.push_back(&rule);
    }
  }
  return treatment;
}

/// Whether a rule has nothing to say of this operator, nor of any like it.
bool spares_all_alike(const Rule& rule, const Context& whole) {
  const bool knows_when = !rule.when || follows_from_likeness(*rule.when);
  const bool knows_required = rule.require && follows_from_likeness(*rule.require);
  bool spares = true;
  for_each_context(rule.group, whole, [&](const Context& context) {
    spares &= (knows_when && applies(rule, context) != Truth::True) ||
              (knows_required && test(*rule.require, context) != Truth::False);
  });
  return spares;
}

/// Finds an operator's treatment. It searches the profile once for each name, and sifts the rules once for each
/// likeness, as a large model repeats a few.
class Treatments {
 public:
  explicit Treatments(const Profile& profile) : profile_(profile) {}

  const Treatment& of(const OperatorFacts& op) {
    const Treatment& whole = by_name(op);
    const auto [entry, is_new] = sifted_[&whole].try_emplace(likeness_of(op), whole);
    if (is_new) {
      std::erase_if(entry->second.rules, [&](const Rule* rule) { return spares_all_alike(*rule, {op.model(), &op}); });
    }
    return entry->second;
  }

 private:
  const Treatment& by_name(const OperatorFacts& op) {
    const OperatorInfo& info = op.info();
    std::vector<Treatment>& candidates = (info.is_custom ? customs_ : builtins_)[info.name];
    if (candidates.empty()) {
      for (const Row& row : profile_.rows) {
        if (row.operators.contains(info)) {
          candidates.push_back(treatment_by(profile_, &row, info));
        }
      }
      candidates.push_back(treatment_by(profile_, nullptr, info));
    }
    return *std::ranges::find_if(candidates, [&](const Treatment& candidate) {
      return candidate.row == nullptr || !candidate.row->when || holds(*candidate.row->when, {op.model(), &op});
    });
  }

  const Profile& profile_;
  std::unordered_map<const Treatment*, std::unordered_map<std::string, Treatment>> sifted_;
  std::unordered_map<std::string_view, std::vector<Treatment>> builtins_;
  std::unordered_map<std::string_view, std::vector<Treatment>> customs_;
};

Support apply_row(const Profile& profile, const Row* row, const OperatorFacts& op) {
  const std::string kind = tflite::describe_kind(op.info());
  if (row == nullptr) {
    const Verdict verdict = profile.other_operators;
    return {verdict, {{verdict, "operator", reason_for_operator(verdict), kind, "", profile.operator_hint}}};
  }
  const auto hint_or = [&](const std::string& usual) { return row->hint.empty() ? usual : row->hint; };
  Support support = {row->verdict, {}, row->becomes, row->notes};
  if (row->verdict != Verdict::Yes) {
    support.findings.push_back({row->verdict, "operator", reason_of(*row), kind, "", hint_or(profile.operator_hint)});
  }
  if (const std::optional<Failure> failure = check_types(row->types, op)) {
    const Verdict verdict = row->types.otherwise;
    const std::string_view reason = verdict == Verdict::No
                                        ? "the target does not take these types"
                                        : "the target's source does not say whether it takes these types";
    const std::string label = !row->name.empty() ? row->name : op.info().is_custom ? printable(op.info().name) : kind;
    support.findings.push_back(
        {verdict, label + ".types", std::string(reason), failure->found, failure->limit, hint_or(profile.types_hint)});
  }
  return support;
}

Support judge(const Profile& profile, const Treatment& treatment, const OperatorFacts& op) {
  Support support = apply_row(profile, treatment.row, op);
  if (support.verdict == Verdict::No) {
    return support;  // The rules would only add noise.
  }
  const Context context = {op.model(), &op};
  for (const Rule* rule : treatment.rules) {
    if (rule->require) {
      if (std::optional<Finding> finding = check_rule(*rule, context)) {
        support.findings.push_back(std::move(*finding));
      }
    } else if (applies_to_any(*rule, context)) {
      support.notes.push_back(rule->note);
    }
  }
  support.verdict = worst_of(support.findings);
  return support;
}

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

Report check_model(const Profile& profile, const tflite::Model& model) {
  const ModelFacts facts(model);
  Report report;
  for (const Rule& rule : profile.rules) {
    if (std::optional<Finding> finding = rule.is_about_model ? check_rule(rule, {facts}) : std::nullopt) {
      report.findings.push_back(std::move(*finding));
    }
  }
  Treatments treatments(profile);
  report.operators.reserve(facts.operator_count);
  const int subgraphs = profile.reads_first_subgraph_only ? 1 : static_cast<int>(model.subgraphs.size());
  for (int subgraph = 0; subgraph < subgraphs; ++subgraph) {
    for (int index = 0; index < std::ssize(model.subgraphs[subgraph].operators); ++index) {
      const OperatorFacts op(facts, subgraph, index);
      report.operators.push_back({judge(profile, treatments.of(op), op), subgraph, index});
    }
  }
  return report;
}

Support check_operator(const Profile& profile, const Operator& op) {
  const bool is_builtin = std::ranges::count(tflite::builtin_names(), op.name) != 0;
  const auto named = std::ranges::find(profile.rows, op.name, &Row::name);
  const Row* row = !is_builtin && !op.is_custom && !op.name.empty() && named != profile.rows.end() ? &*named : nullptr;
  Operator asked = op;
  if (row != nullptr) {
    asked.name = names_in(row->operators)[0];
    asked.is_custom = row->operators.builtins.empty();
  }
  tflite::Model model = tflite::single_operator_model(asked);
  for (std::size_t position = 0; position < op.inputs.size(); ++position) {
    if (op.inputs[position] && op.inputs[position]->data.empty()) {
      SubgraphInfo& graph = model.subgraphs[0];
      graph.tensors[graph.operators[0].inputs[position]].data = {};  // No rule may take the filling for its values.
    }
  }
  const ModelFacts facts(model);
  const OperatorFacts only(facts, 0, 0);
  Support support =
      judge(profile, row != nullptr ? treatment_by(profile, row, only.info()) : Treatments(profile).of(only), only);
  // What no tensor of a model may be, no operand may be.
  for (const Rule& rule : profile.rules) {
    if (rule.group && rule.group->list == TensorList::ModelTensors) {
      if (std::optional<Finding> finding = check_rule(rule, {facts})) {
        support.findings.push_back(std::move(*finding));
      }
    }
  }
  support.verdict = worst_of(support.findings);
  return support;
}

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
