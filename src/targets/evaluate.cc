#include "targets/evaluate.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/error.h"
#include "tflite/named_options.h"

namespace litho::targets {
namespace {

using Form = Expression::Form;

const std::vector<int>& indices_of(TensorList list, const Context& context) {
  switch (list) {
    case TensorList::Inputs: return context.op->info().inputs;
    case TensorList::Outputs: return context.op->info().outputs;
    case TensorList::Intermediates: return context.op->details().intermediates;
    case TensorList::ModelInputs: return context.model.file.subgraphs[0].inputs;
    case TensorList::ModelOutputs: return context.model.file.subgraphs[0].outputs;
    default: LITHO_UNREACHABLE();
  }
}

Member member_at(TensorList list, int position, const Context& context) {
  const std::vector<int>& indices = indices_of(list, context);
  const int count = static_cast<int>(indices.size());
  const int from_start = position < 0 && position + count >= 0 ? position + count : position;
  const int subgraph = list >= TensorList::ModelInputs ? 0 : context.op->subgraph();
  return {
      {&context.model, subgraph, from_start >= 0 && from_start < count ? indices[from_start] : -1}, list, from_start};
}

void visit_present(TensorList list, const Context& context, FunctionRef<void(const Member&)> visit) {
  const auto count = std::ssize(indices_of(list, context));
  for (int position = 0; position < count; ++position) {
    if (const Member member = member_at(list, position, context); member.tensor.index >= 0) {
      visit(member);
    }
  }
}

Value option_value(const OperatorFacts& op, std::string_view name) {
  const std::optional<OptionValue> found = tflite::named_option(op.info(), op.details().options, name);
  if (!found) {
    return Absent();
  }
  return std::visit(
      []<typename T>(const T& value) -> Value {
        if constexpr (std::is_arithmetic_v<T>) {
          return static_cast<double>(value);
        } else if constexpr (std::is_same_v<T, std::string>) {
          return value;
        } else {
          return Numbers(value.begin(), value.end());
        }
      },
      *found);
}

/// A number is a list of one. Anything else that is not a list gives nothing.
std::optional<std::span<const double>> elements_of(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    return std::span(number, 1);
  }
  const auto* list = std::get_if<Numbers>(&value);
  return list != nullptr ? std::optional(std::span(*list)) : std::nullopt;
}

bool is_list(const Value& value) { return std::holds_alternative<Numbers>(value); }
bool is_absent(const Value& value) { return std::holds_alternative<Absent>(value); }
bool is_unreadable(const Value& value) { return std::holds_alternative<Unreadable>(value); }

/// The result of an operation that one of its operands does not suit.
Value undefined(const Value& a, const Value& b) {
  return !is_absent(a) && !is_absent(b) && (is_unreadable(a) || is_unreadable(b)) ? Value(Unreadable()) : Absent();
}

/// A list of one stretches to the other's length.
template <typename Operation>
Value pairwise(const Value& a, const Value& b, Operation operation) {
  const auto left = elements_of(a);
  const auto right = elements_of(b);
  if (!left || !right || (left->size() != right->size() && left->size() != 1 && right->size() != 1)) {
    return undefined(a, b);
  }
  if (!is_list(a) && !is_list(b)) {
    return operation(left->front(), right->front());
  }
  Numbers result(left->size() == 1 ? right->size() : left->size());
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = operation((*left)[left->size() == 1 ? 0 : i], (*right)[right->size() == 1 ? 0 : i]);
  }
  return result;
}

double calculate(char sign, double a, double b) {
  switch (sign) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return a / b;
    default: return std::fmod(a, b);
  }
}

Value select(const Value& list, const Value& positions) {
  const auto from = elements_of(list);
  const auto wanted = elements_of(positions);
  if (!from || !wanted) {
    return undefined(list, positions);
  }
  const auto count = static_cast<double>(from->size());
  Numbers result;
  for (const double position : *wanted) {
    if (!(position >= -count && position < count) || position != std::floor(position)) {
      return Absent();
    }
    result.push_back((*from)[static_cast<std::size_t>(position < 0 ? position + count : position)]);
  }
  return is_list(positions) ? Value(std::move(result)) : Value(result[0]);
}

/// What lies beyond the list is left out.
Value select_range(const Value& list, const Value& first, const Value& last) {
  const auto from = elements_of(list);
  const auto* low = std::get_if<double>(&first);
  const auto* high = std::get_if<double>(&last);
  if (!from || low == nullptr || high == nullptr) {
    return undefined(list, low == nullptr ? first : last);
  }
  const auto from_start = [&](double position) {
    return position < 0 ? position + static_cast<double>(from->size()) : position;
  };
  Numbers result;
  for (std::size_t i = 0; i < from->size(); ++i) {
    if (const auto position = static_cast<double>(i); position >= from_start(*low) && position <= from_start(*high)) {
      result.push_back((*from)[i]);
    }
  }
  return result;
}

Value call(const Expression& expression, const Context& context) {
  Numbers all;
  for (const Expression& operand : expression.operands) {
    const Value argument = evaluate(operand, context);
    const auto elements = elements_of(argument);
    if (!elements) {
      return undefined(argument, argument);
    }
    all.insert(all.end(), elements->begin(), elements->end());
  }
  return functions()[expression.row].apply(all);
}

/// An operand's value, which for a literal is not copied.
class Operand {
 public:
  Operand(const Expression& expression, const Context& context)
      : computed_(expression.form == Form::Literal ? Value() : evaluate(expression, context)),
        value_(expression.form == Form::Literal ? expression.literal : computed_) {}
  Operand(const Operand&) = delete;
  Operand& operator=(const Operand&) = delete;

  const Value& operator*() const { return value_; }

 private:
  Value computed_;
  const Value& value_;
};

Truth truth_of(bool holds) { return holds ? Truth::True : Truth::False; }

/// A list is true if all its elements are.
Truth truth_of(const Value& value) {
  if (const auto elements = elements_of(value)) {
    return truth_of(std::ranges::count(*elements, 0.0) == 0);
  }
  return is_unreadable(value) ? Truth::Unreadable : Truth::Absent;
}

Value value_of(Truth truth) {
  switch (truth) {
    case Truth::Absent: return Absent();
    case Truth::Unreadable: return Unreadable();
    default: return truth == Truth::True ? 1.0 : 0.0;
  }
}

/// The orders of two things that a sign of comparison admits.
struct Relation {
  explicit Relation(std::string_view sign)
      : if_less(sign[0] == '<' || sign[0] == '!'),
        if_equal(sign.size() == 2 && sign[0] != '!'),
        if_greater(sign[0] == '>' || sign[0] == '!') {}

  bool is_ordering() const { return if_less != if_greater; }
  bool holds(double a, double b) const { return (a < b && if_less) || (a == b && if_equal) || (a > b && if_greater); }

  bool if_less;
  bool if_equal;
  bool if_greater;
};

Truth compare(Relation relation, const Value& a, const Value& b) {
  const auto* number = std::get_if<double>(&a);
  const auto* other_number = std::get_if<double>(&b);
  if (number != nullptr && other_number != nullptr) {
    return truth_of(relation.holds(*number, *other_number));
  }
  if (!relation.is_ordering() && !is_absent(a) && !is_absent(b) && !is_unreadable(a) && !is_unreadable(b)) {
    const auto* text = std::get_if<std::string>(&a);
    const auto* other_text = std::get_if<std::string>(&b);
    if (text != nullptr || other_text != nullptr) {
      return truth_of((text != nullptr && other_text != nullptr && *text == *other_text) == relation.if_equal);
    }
    if (is_list(a) && is_list(b)) {
      return truth_of((std::get<Numbers>(a) == std::get<Numbers>(b)) == relation.if_equal);
    }
  }
  return truth_of(pairwise(a, b, [&](double x, double y) { return relation.holds(x, y) ? 1.0 : 0.0; }));
}

/// Joins truths by `and` if `decisive` is false, and by `or` if it is true.
class Joined {
 public:
  explicit Joined(bool decisive) : decisive_(truth_of(decisive)), result_(truth_of(!decisive)) {}

  void add(Truth truth) {
    if (truth == decisive_ || (!is_decided() && truth >= Truth::Absent && truth > result_)) {
      result_ = truth;
    }
  }
  bool is_decided() const { return result_ == decisive_; }
  Truth result() const { return result_; }

 private:
  Truth decisive_;
  Truth result_;
};

Truth membership(const Expression& expression, const Context& context) {
  const bool is_wanted = expression.form == Form::In;
  const Value value = evaluate(expression.operands[0], context);
  const Relation relation(is_wanted ? "==" : "!=");
  std::vector<Value> choices;
  choices.reserve(expression.operands.size());
  for (const Expression& choice : std::span(expression.operands).subspan(1)) {
    choices.push_back(evaluate(choice, context));
  }
  const auto test_one = [&](const Value& one) {
    Joined joined(is_wanted);
    for (const Value& choice : choices) {
      joined.add(compare(relation, one, choice));
    }
    return joined.result();
  };
  if (!is_list(value) || std::ranges::any_of(choices, is_list)) {
    return test_one(value);
  }
  Joined all(false);
  for (const double element : std::get<Numbers>(value)) {
    all.add(test_one(element));
  }
  return all.result();
}

Truth logic(const Expression& expression, const Context& context) {
  Joined joined(expression.form == Form::Or);
  for (auto operand = expression.operands.begin(); operand != expression.operands.end() && !joined.is_decided();) {
    joined.add(test(*operand++, context));
  }
  return joined.result();
}

}  // namespace

void for_each_member(const Subject& subject, const Context& context, FunctionRef<void(const Member&)> visit) {
  if (subject.list == TensorList::ModelTensors) {
    for (int subgraph = 0; subgraph < std::ssize(context.model.uses); ++subgraph) {
      for (int index = 0; index < std::ssize(context.model.uses[subgraph]); ++index) {
        visit({{&context.model, subgraph, index}, subject.list, index});
      }
    }
  } else if (subject.list == TensorList::Operands) {
    visit_present(TensorList::Inputs, context, visit);
    visit_present(TensorList::Outputs, context, visit);
  } else if (subject.positions.empty()) {
    visit_present(subject.list, context, visit);
  }
  for (const int position : subject.positions) {
    visit(member_at(subject.list, position, context));
  }
}

Member resolve(const Subject& subject, const Context& context) {
  return subject.is_group() ? context.member : member_at(subject.list, subject.positions[0], context);
}

Value evaluate(const Expression& expression, const Context& context) {
  const auto operand = [&](int position) { return evaluate(expression.operands[position], context); };
  switch (expression.form) {
    case Form::Literal: return expression.literal;
    case Form::TensorMeasure: {
      const TensorFacts tensor = resolve(expression.subject, context).tensor;
      const Measure<TensorFacts>& measure = tensor_measures()[expression.row];
      return tensor.index >= 0 || measure.name == "present" ? measure.read(tensor) : Absent();
    }
    case Form::OperatorMeasure: return operator_measures()[expression.row].read(*context.op);
    case Form::ModelMeasure: return model_measures()[expression.row].read(context.model);
    case Form::Option: return option_value(*context.op, expression.symbol);
    case Form::Element: return select(operand(0), operand(1));
    case Form::Range: return select_range(operand(0), operand(1), operand(2));
    case Form::Call: return call(expression, context);
    case Form::Arithmetic:
      return pairwise(operand(0), operand(1),
                      [&](double a, double b) { return calculate(expression.symbol[0], a, b); });
    case Form::Comparison:
    case Form::In:
    case Form::NotIn:
    case Form::Not:
    case Form::And:
    case Form::Or: return value_of(test(expression, context));
  }
  LITHO_UNREACHABLE();
}

Truth test(const Expression& expression, const Context& context) {
  switch (expression.form) {
    case Form::Comparison:
      return compare(Relation(expression.symbol), *Operand(expression.operands[0], context),
                     *Operand(expression.operands[1], context));
    case Form::In:
    case Form::NotIn: return membership(expression, context);
    case Form::Not: {
      const Truth truth = test(expression.operands[0], context);
      return truth >= Truth::Absent ? truth : truth_of(truth == Truth::False);
    }
    case Form::And:
    case Form::Or: return logic(expression, context);
    default: return truth_of(evaluate(expression, context));
  }
}

}  // namespace litho::targets
