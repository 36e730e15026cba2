#include "targets/evaluate.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/error.h"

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

void add_present(TensorList list, const Context& context, std::vector<Member>& members) {
  for (int position = 0; position < std::ssize(indices_of(list, context)); ++position) {
    if (const Member member = member_at(list, position, context); member.tensor.index >= 0) {
      members.push_back(member);
    }
  }
}

Value option_value(const OperatorFacts& op, std::string_view name) {
  const auto found = op.options().find(name);
  if (found == op.options().end()) {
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
      found->second);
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
  Numbers result(left->size() == 1 ? right->size() : left->size());
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = operation((*left)[left->size() == 1 ? 0 : i], (*right)[right->size() == 1 ? 0 : i]);
  }
  return is_list(a) || is_list(b) ? Value(std::move(result)) : Value(result[0]);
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

Truth compare(std::string_view sign, const Value& a, const Value& b) {
  const bool wants_equal = sign == "==";
  const auto* text = std::get_if<std::string>(&a);
  const auto* other_text = std::get_if<std::string>(&b);
  const bool both_exist = !is_absent(a) && !is_absent(b) && !is_unreadable(a) && !is_unreadable(b);
  if (both_exist && (wants_equal || sign == "!=")) {
    if (text != nullptr || other_text != nullptr) {
      return truth_of((text != nullptr && other_text != nullptr && *text == *other_text) == wants_equal);
    }
    if (is_list(a) && is_list(b)) {
      return truth_of((std::get<Numbers>(a) == std::get<Numbers>(b)) == wants_equal);
    }
  }
  const bool if_less = sign[0] == '<' || sign == "!=";
  const bool if_equal = sign.ends_with('=') && sign != "!=";
  const bool if_greater = sign[0] == '>' || sign == "!=";
  return truth_of(pairwise(a, b, [&](double x, double y) {
    return (x < y && if_less) || (x == y && if_equal) || (x > y && if_greater) ? 1.0 : 0.0;
  }));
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
  std::vector<Value> choices;
  for (const Expression& choice : std::span(expression.operands).subspan(1)) {
    choices.push_back(evaluate(choice, context));
  }
  const auto test_one = [&](const Value& one) {
    Joined joined(is_wanted);
    for (const Value& choice : choices) {
      joined.add(compare(is_wanted ? "==" : "!=", one, choice));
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

std::vector<Member> members_of(const Subject& subject, const Context& context) {
  std::vector<Member> members;
  if (subject.list == TensorList::ModelTensors) {
    for (int subgraph = 0; subgraph < std::ssize(context.model.uses); ++subgraph) {
      for (int index = 0; index < std::ssize(context.model.uses[subgraph]); ++index) {
        members.push_back({{&context.model, subgraph, index}, subject.list, index});
      }
    }
  } else if (subject.list == TensorList::Operands) {
    add_present(TensorList::Inputs, context, members);
    add_present(TensorList::Outputs, context, members);
  } else if (subject.positions.empty()) {
    add_present(subject.list, context, members);
  }
  for (const int position : subject.positions) {
    members.push_back(member_at(subject.list, position, context));
  }
  return members;
}

Member resolve(const Subject& subject, const Context& context) {
  return subject.is_group() ? context.member : member_at(subject.list, subject.positions[0], context);
}

std::vector<Context> contexts_for(const std::optional<Subject>& group, const Context& context) {
  if (!group) {
    return {context};
  }
  std::vector<Context> contexts;
  for (const Member& member : members_of(*group, context)) {
    contexts.push_back({context.model, context.op, member});
  }
  return contexts;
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
    case Form::Call: return call(expression, context);
    case Form::Arithmetic:
      return pairwise(operand(0), operand(1),
                      [&](double a, double b) { return calculate(expression.symbol[0], a, b); });
    case Form::Comparison: return value_of(compare(expression.symbol, operand(0), operand(1)));
    case Form::In:
    case Form::NotIn: return value_of(membership(expression, context));
    case Form::Not: {
      const Truth truth = truth_of(operand(0));
      return value_of(truth >= Truth::Absent ? truth : truth_of(truth == Truth::False));
    }
    case Form::And:
    case Form::Or: return value_of(logic(expression, context));
  }
  LITHO_UNREACHABLE();
}

Truth test(const Expression& expression, const Context& context) { return truth_of(evaluate(expression, context)); }

}  // namespace litho::targets
