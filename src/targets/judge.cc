#include "targets/judge.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/suggest.h"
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

bool treats_all_alike(const Rule* rule) {
  return (!rule->when || follows_from_likeness(*rule->when)) &&
         (!rule->require || follows_from_likeness(*rule->require));
}

/// Answers for the operators of one model. It searches the profile once for each name, and sifts the rules once for
/// each likeness, as a large model repeats a few.
class Judge {
 public:
  explicit Judge(const Profile& profile) : profile_(profile) {}

  Support answer(const OperatorFacts& op) {
    Precedent& precedent = precedent_for(op);
    if (!precedent.is_uniform || names_an_operand(op)) {
      return judge(profile_, precedent.treatment, op);
    }
    if (!precedent.answer) {
      precedent.answer = judge(profile_, precedent.treatment, op);
    }
    return *precedent.answer;
  }

 private:
  /// What holds for all operators of one likeness that take one row.
  struct Precedent {
    Treatment treatment;
    bool is_uniform = false;  ///< Their answers differ in nothing but the names of tensors.
    std::optional<Support> answer;
  };

  Precedent& precedent_for(const OperatorFacts& op) {
    const Treatment& whole = treatment_of(op);
    const auto [entry, is_new] = precedents_.try_emplace({op.likeness(), whole.row});
    Precedent& precedent = entry->second;
    if (is_new) {
      precedent.treatment.row = whole.row;
      if (apply_row(profile_, whole.row, op).verdict != Verdict::No) {
        std::ranges::remove_copy_if(whole.rules, std::back_inserter(precedent.treatment.rules),
                                    [&](const Rule* rule) { return spares_all_alike(*rule, {op.model(), &op}); });
      }
      precedent.is_uniform = std::ranges::all_of(precedent.treatment.rules, treats_all_alike);
    }
    return precedent;
  }

  const Treatment& treatment_of(const OperatorFacts& op) {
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
  std::map<std::pair<int, const Row*>, Precedent> precedents_;
  std::unordered_map<std::string_view, std::vector<Treatment>> builtins_;
  std::unordered_map<std::string_view, std::vector<Treatment>> customs_;
};

/// The row that a query names in place of an operator, if it does.
const Row* find_named_row(const Profile& profile, const Operator& op) {
  const std::span<const std::string_view> builtins = tflite::builtin_names();
  if (op.is_custom || op.name.empty() || std::ranges::count(builtins, op.name) != 0) {
    return nullptr;
  }
  std::vector<std::string_view> names(builtins.begin(), builtins.end());
  const std::string nearest_builtin = did_you_mean(op.name, names);
  for (const Row& row : profile.rows) {
    if (row.name == op.name) {
      return &row;
    }
    names.emplace_back(row.name);
  }
  const std::string nearest = did_you_mean(op.name, names);
  require(nearest == nearest_builtin || tflite::is_litho_operator(op.name), "there is no operator or row {}{}",
          quote(op.name), nearest);
  return nullptr;
}

}  // namespace

Report check_model(const Profile& profile, const ModelFacts& facts) {
  const tflite::Model& model = facts.file;
  Report report;
  for (const Rule& rule : profile.rules) {
    if (std::optional<Finding> finding = rule.is_about_model ? check_rule(rule, {facts}) : std::nullopt) {
      report.findings.push_back(std::move(*finding));
    }
  }
  Judge judge(profile);
  report.operators.reserve(facts.operator_count);
  const int subgraphs = profile.reads_first_subgraph_only ? 1 : static_cast<int>(model.subgraphs.size());
  for (int subgraph = 0; subgraph < subgraphs; ++subgraph) {
    for (int index = 0; index < std::ssize(model.subgraphs[subgraph].operators); ++index) {
      report.operators.push_back({judge.answer({facts, subgraph, index}), subgraph, index});
    }
  }
  return report;
}

Support check_operator(const Profile& profile, const Operator& op) {
  const Row* row = find_named_row(profile, op);
  Operator asked = op;
  if (row != nullptr) {
    asked.is_custom = row->operators.builtins.empty();
    asked.name = asked.is_custom ? row->operators.customs[0] : row->operators.builtins[0];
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
      row != nullptr ? judge(profile, treatment_by(profile, row, only.info()), only) : Judge(profile).answer(only);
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

}  // namespace litho::targets
