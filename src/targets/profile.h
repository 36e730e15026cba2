/// What a product can run, as data. docs/profiles.md describes the file that it is read from.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "litho/target.h"
#include "targets/expression.h"
#include "targets/parse_condition.h"

namespace litho::targets {

/// A final `*` in the pattern stands for any ending.
inline bool matches(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

struct OperatorSet {
  bool contains(const OperatorInfo& op) const {
    return op.is_custom ? std::ranges::any_of(customs, [&](const auto& pattern) { return matches(pattern, op.name); })
                        : std::ranges::find(builtins, op.name) != builtins.end();
  }
  bool empty() const { return builtins.empty() && customs.empty(); }

  std::vector<std::string> builtins;
  std::vector<std::string> customs;  ///< Patterns.
};

/// The types that one operand may have. None means any.
using TypeChoice = std::vector<DType>;

struct TypeSignature {
  std::vector<TypeChoice> inputs;
  std::vector<TypeChoice> outputs;
};

/// The types that a row takes: one of the plain ones in each tensor of `subject`, or one of the signatures.
struct TypeList {
  bool empty() const { return plain.empty() && signatures.empty(); }

  std::vector<DType> plain;
  Subject subject = {TensorList::Inputs, {0}};
  std::vector<TypeSignature> signatures;
  Verdict otherwise = Verdict::No;
};

struct Row {
  std::string name;
  OperatorSet operators;
  std::optional<Condition> when;
  Verdict verdict = Verdict::Yes;
  std::string reason;
  std::string hint;
  TypeList types;
  std::map<std::string, std::string> becomes;
  std::vector<std::string> notes;
};

/// Operators, by their own names or by those of their rows.
struct Selection {
  bool contains(const OperatorInfo& op, const Row* row) const {
    return operators.contains(op) || (row != nullptr && std::ranges::find(rows, row->name) != rows.end());
  }
  bool empty() const { return operators.empty() && rows.empty(); }

  OperatorSet operators;
  std::vector<std::string> rows;
};

struct Rule {
  /// `row` is null if the operator has none.
  bool applies_to(const OperatorInfo& op, const Row* row) const {
    return !is_about_model && (only.empty() || only.contains(op, row)) && !except.contains(op, row);
  }

  std::string name;
  Selection only;  ///< Empty for every operator.
  Selection except;
  bool is_about_model = false;
  std::optional<Subject> group;  ///< The one that its conditions name.
  std::optional<Expression> when;
  std::optional<Expression> require;  ///< Without one, it is a note.
  Verdict verdict = Verdict::No;
  std::string reason;
  std::string hint;
  std::string note;
};

struct Profile {
  std::string name;
  std::string description;
  std::string product_version;
  std::string source;
  Verdict other_operators = Verdict::No;
  Verdict other_types = Verdict::No;
  std::string operator_hint;  ///< For rows without a hint of their own, and for operators without a row.
  std::string types_hint;
  bool reads_first_subgraph_only = false;
  TypeSets type_sets;
  std::vector<Row> rows;
  std::vector<Rule> rules;
};

}  // namespace litho::targets
