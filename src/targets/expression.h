/// A condition of a profile, parsed. docs/profiles.md describes the language.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "targets/measures.h"

namespace litho::targets {

enum class TensorList : std::uint8_t {
  Inputs,
  Outputs,
  Intermediates,
  Operands,  ///< The inputs and the outputs.
  ModelInputs,
  ModelOutputs,
  ModelTensors,
};

/// The tensors that a measure is taken of.
struct Subject {
  bool is_group() const { return positions.size() != 1; }
  bool is_of_model() const { return list >= TensorList::ModelInputs; }
  bool operator==(const Subject&) const = default;

  TensorList list = TensorList::Inputs;
  std::vector<int> positions;  ///< None for the whole list. A negative one counts from its end.
};

struct Expression {
  enum class Form : std::uint8_t {
    Literal,
    TensorMeasure,
    OperatorMeasure,
    ModelMeasure,
    Option,
    Element,  ///< A list, and positions in it.
    Range,    ///< A list, and the first and last positions of a part of it.
    Call,
    Arithmetic,
    Comparison,
    In,  ///< A value, and then those that it may be.
    NotIn,
    Not,
    And,
    Or,
  };

  Form form = Form::Literal;
  Kind kind = Kind::Flag;
  std::string symbol;  ///< An arithmetic or comparing sign, or the name of an option.
  std::vector<Expression> operands;
  std::size_t row = 0;  ///< In the table of measures or functions that `form` implies.
  Subject subject;
  Value literal;
};

struct Condition {
  Expression root;
  std::optional<Subject> group;
  bool reads_operator = false;
};

}  // namespace litho::targets
