/// A target's report on a model, arranged for people to read.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "litho/model.h"
#include "litho/target.h"

namespace litho::cli {

/// Like findings: one rule, broken in the same way in one place or more.
struct Obstacle {
  struct Case {
    const Report::Entry* entry = nullptr;  ///< Null for the model as a whole.
    const Finding* finding = nullptr;
  };

  std::vector<Case> cases;  ///< At least one, in the file's order.
  std::size_t operators = 0;

  /// Its verdict, rule, reason and hint are those of every case.
  const Finding& finding() const { return *cases.front().finding; }
  bool is_model_wide() const { return cases.front().entry == nullptr; }
  /// "50 CONV_2D", "3 ADD, 1 MUL", "12 operators" if they are of many kinds, or "the model".
  std::string extent(const Model& model) const;
};

struct Answer {
  Target target;
  Report report;

  std::size_t supported_operators() const;
  /// The main one first: refusals before unknowns, the model's before the operators', the most operators first.
  /// They point into `report`.
  std::vector<Obstacle> obstacles() const;
};

/// "yes", "no" or "unknown".
std::string_view verdict_name(Verdict verdict);

const OperatorInfo& operator_of(const Model& model, const Report::Entry& entry);

/// The name of the operator's first output. Null if it has none.
const std::string* output_name(const Model& model, const Report::Entry& entry);

}  // namespace litho::cli
