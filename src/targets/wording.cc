#include "targets/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/error.h"

namespace litho::targets {
namespace {

using Form = Expression::Form;

constexpr std::size_t kMaxElementsShown = 8;
constexpr std::size_t kMaxCharactersShown = 80;

std::string show(double number) {
  if (std::isnan(number)) {
    return "not a number";
  }
  // Scales are floats, whose shortest form is not that of the same value as a double.
  const bool is_fraction = std::abs(number) < 0x1p24 && number != std::floor(number);
  const bool is_float = is_fraction && static_cast<float>(number) == number;
  return is_float ? fmt::format("{}", static_cast<float>(number)) : fmt::format("{}", number);
}

std::string show(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    return show(*number);
  }
  if (const auto* list = std::get_if<Numbers>(&value)) {
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < std::min(list->size(), kMaxElementsShown + 1); ++i) {
      shown.push_back(i < kMaxElementsShown ? show((*list)[i]) : "...");
    }
    return fmt::format("[{}]", fmt::join(shown, ", "));
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    const std::string cut = text->size() > kMaxCharactersShown ? text->substr(0, kMaxCharactersShown) + "..." : *text;
    return cut.empty() ? "none" : printable(cut);
  }
  return std::holds_alternative<Absent>(value) ? "absent" : "not known before a run";
}

std::string_view noun_of(TensorList list) {
  switch (list) {
    case TensorList::Inputs: return "input";
    case TensorList::Outputs: return "output";
    case TensorList::Intermediates: return "intermediate";
    case TensorList::Operands: return "operand";
    case TensorList::ModelInputs: return "model input";
    case TensorList::ModelOutputs: return "model output";
    case TensorList::ModelTensors: return "tensor";
  }
  LITHO_UNREACHABLE();
}

std::string_view relation(std::string_view sign) {
  if (sign[0] == '<') {
    return sign == "<" ? "less than " : "at most ";
  }
  return sign == ">" ? "more than " : sign == ">=" ? "at least " : "";
}

/// Converters join the names of all that they fuse, and such a name would bury the value found.
bool is_called_by_name(const TensorFacts& tensor) {
  constexpr std::size_t kLongestName = 40;
  return tensor.index >= 0 && !tensor.info().name.empty() && tensor.info().name.size() <= kLongestName;
}

bool is_logic(const Expression& expression) { return expression.form == Form::And || expression.form == Form::Or; }

bool is_comparison(const Expression& expression) {
  return expression.form == Form::Comparison || expression.form == Form::In || expression.form == Form::NotIn;
}

bool is_fixed(const Expression& expression) {
  return expression.form == Form::Literal ||
         (!expression.operands.empty() && std::ranges::all_of(expression.operands, is_fixed));
}

/// A simple sentence without its verb.
struct Clause {
  std::string subject;
  std::string predicate;
  bool is_negated = false;
};

enum class Mood : std::uint8_t { Is, Must };

std::string say(const Clause& clause, Mood mood) {
  const std::string_view verb =
      mood == Mood::Is ? (clause.is_negated ? "is not" : "is") : (clause.is_negated ? "must not be" : "must be");
  return fmt::format("{} {} {}", clause.subject, verb, clause.predicate);
}

/// Words one sentence. Given a context, it calls tensors by their names.
class Speaker {
 public:
  explicit Speaker(const Context* context = nullptr) : context_(context) {}

  std::string noun(const Expression& expression) {
    switch (expression.form) {
      case Form::Literal: return show(expression.literal);
      case Form::Option: return expression.symbol;
      case Form::Element:
      case Form::Range: return element(expression);
      case Form::Call:
        return fmt::format("the {} of {}", functions()[expression.row].phrase,
                           word_list(nouns(expression.operands), "and"));
      case Form::Arithmetic: {
        const std::string left = operand(expression, 0);
        return fmt::format("{} {} {}", left, expression.symbol, operand(expression, 1));
      }
      default: break;
    }
    if (expression.kind == Kind::Flag) {
      return "whether " + sentence(expression, Mood::Is);
    }
    const Clause parts = measure(expression);
    return expression.form == Form::TensorMeasure ? fmt::format("the {} of {}", parts.predicate, parts.subject)
                                                  : fmt::format("{}'s {}", parts.subject, parts.predicate);
  }

  std::string sentence(const Expression& condition, Mood mood) {
    if (is_logic(condition)) {
      std::vector<std::string> parts;
      for (const Expression& part : condition.operands) {
        parts.push_back(is_logic(part) ? "(" + sentence(part, mood) + ")" : sentence(part, mood));
      }
      return fmt::format("{}", fmt::join(parts, fmt::format(" {} ", condition.symbol)));
    }
    return say(clause(condition), mood);
  }

  Clause clause(const Expression& condition) {
    if (is_comparison(condition)) {
      std::string subject = noun(condition.operands[0]);
      const std::string choices = word_list(nouns(std::span(condition.operands).subspan(1)), "or");
      const std::string_view how = condition.form == Form::Comparison ? relation(condition.symbol) : "";
      return {std::move(subject), std::string(how) + choices,
              condition.form == Form::NotIn || condition.symbol == "!="};
    }
    switch (condition.form) {
      case Form::Not: {
        Clause inner = clause(condition.operands[0]);
        inner.is_negated = !inner.is_negated;
        return inner;
      }
      case Form::And:
      case Form::Or: return {"it", "the case that " + sentence(condition, Mood::Is)};
      case Form::Option: return {condition.symbol, "set"};
      case Form::Literal: return {"it", "allowed", std::get<double>(condition.literal) == 0};
      default: return measure(condition);
    }
  }

 private:
  /// Its owner and its phrase.
  Clause measure(const Expression& expression) {
    switch (expression.form) {
      case Form::TensorMeasure:
        return {tensor(expression.subject), std::string(tensor_measures()[expression.row].phrase)};
      case Form::OperatorMeasure: return {"the operator", std::string(operator_measures()[expression.row].phrase)};
      default: return {"the model", std::string(model_measures()[expression.row].phrase)};
    }
  }

  std::string tensor(const Subject& subject) {
    if (context_ != nullptr) {
      return name_of(resolve(subject, *context_));
    }
    const bool is_repeated = subject.is_group() && std::exchange(has_named_group_, true);
    return is_repeated ? fmt::format("that {}", noun_of(subject.list)) : name_of(subject);
  }

  std::vector<std::string> nouns(std::span<const Expression> expressions) {
    std::vector<std::string> result;
    for (const Expression& expression : expressions) {
      result.push_back(noun(expression));
    }
    return result;
  }

  std::string operand(const Expression& arithmetic, int position) {
    const auto is_sum = [](const Expression& part) { return part.symbol == "+" || part.symbol == "-"; };
    const Expression& part = arithmetic.operands[position];
    const bool binds_first = is_sum(part) == is_sum(arithmetic) ? position == 0 : is_sum(arithmetic);
    return part.form == Form::Arithmetic && !binds_first ? "(" + noun(part) + ")" : noun(part);
  }

  std::string element(const Expression& expression) {
    const Expression& list = expression.operands[0];
    const Expression& position = expression.operands[1];
    const bool is_shape = list.form == Form::TensorMeasure && tensor_measures()[list.row].name == "shape";
    const std::string_view part = is_shape ? "dimension" : "element";
    const std::string whole = is_shape ? tensor(list.subject) : noun(list);
    if (expression.form == Form::Range) {
      const std::string first = noun(position);
      return fmt::format("{}s {} to {} of {}", part, first, noun(expression.operands[2]), whole);
    }
    if (position.form != Form::Literal) {
      return fmt::format("the {} of {} at {}", part, whole, noun(position));
    }
    const std::string place = noun(position);
    return place == "-1" ? fmt::format("the last {} of {}", part, whole)
                         : fmt::format("{} {} of {}", part, place, whole);
  }

  const Context* context_;
  bool has_named_group_ = false;
};

Failure word_failed_comparison(const Expression& condition, const Context& context) {
  Speaker speaker(&context);
  const Expression& left = condition.operands[0];
  const Clause wanted = speaker.clause(condition);
  Failure failure = {fmt::format("{} is {}", wanted.subject, show(evaluate(left, context))),
                     (wanted.is_negated ? "not " : "") + wanted.predicate};
  if (condition.form == Form::Comparison && !is_fixed(condition.operands[1])) {
    failure.limit += ", which is " + show(evaluate(condition.operands[1], context));
  }
  return failure;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string quoted = quote(text);
  return quoted.size() == text.size() + 2 ? std::string(text) : quoted;
}

std::string word_list(const std::vector<std::string>& items, std::string_view conjunction) {
  if (items.size() <= 1) {
    return items.empty() ? "" : items[0];
  }
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), conjunction, items.back());
}

std::string name_of(const Expression& expression) { return Speaker().noun(expression); }

std::string name_of(const Subject& subject) {
  const std::string_view noun = noun_of(subject.list);
  std::vector<std::string> positions;
  for (const int position : subject.positions) {
    positions.push_back(std::to_string(position));
  }
  switch (positions.size()) {
    case 0: return fmt::format("each {}", noun);
    case 1: return positions[0] == "-1" ? fmt::format("the last {}", noun) : fmt::format("{} {}", noun, positions[0]);
    default: return fmt::format("each of {}s {}", noun, word_list(positions, "and"));
  }
}

std::string name_of(const Member& member) {
  std::string name = fmt::format("{} {}", noun_of(member.list), member.position);
  if (member.list == TensorList::ModelTensors && member.tensor.subgraph != 0) {
    name += fmt::format(" of subgraph {}", member.tensor.subgraph);
  }
  return is_called_by_name(member.tensor) ? fmt::format("{} ({})", name, quote(member.tensor.info().name)) : name;
}

bool names_an_operand(const OperatorFacts& op) {
  const auto is_named = [&](int tensor) { return is_called_by_name({&op.model(), op.subgraph(), tensor}); };
  return std::ranges::any_of(op.info().inputs, is_named) || std::ranges::any_of(op.info().outputs, is_named) ||
         std::ranges::any_of(op.details().intermediates, is_named);
}

std::string word_fact(const Expression& condition) { return Speaker().sentence(condition, Mood::Is); }

std::string word_requirement(const Expression& required, const Expression* when) {
  Speaker speaker;
  const std::string demand = speaker.sentence(required, Mood::Must);
  return when != nullptr ? fmt::format("{}, if {}", demand, speaker.sentence(*when, Mood::Is)) : demand;
}

Failure word_failure(const Expression& condition, const Context& context) {
  const Truth outcome = test(condition, context);
  if (is_logic(condition)) {
    std::vector<std::string> found;
    for (const Expression& part : condition.operands) {
      if (test(part, context) != outcome) {
        continue;
      }
      Failure failure = word_failure(part, context);
      if (condition.form == Form::And) {
        return failure;
      }
      if (std::ranges::count(found, failure.found) == 0) {
        found.push_back(std::move(failure.found));
      }
    }
    return {word_list(found, "and"), word_fact(condition)};
  }
  if (is_comparison(condition)) {
    return word_failed_comparison(condition, context);
  }
  const Clause wanted = Speaker(&context).clause(condition);
  const std::string limit = (wanted.is_negated ? "not " : "") + wanted.predicate;
  if (condition.form == Form::Not && is_comparison(condition.operands[0])) {
    return {word_failed_comparison(condition.operands[0], context).found, limit};
  }
  return {say({wanted.subject, wanted.predicate, !wanted.is_negated}, Mood::Is), limit};
}

}  // namespace litho::targets
