#include "targets/type_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/dtype.h"
#include "targets/tokens.h"

namespace litho::targets {
namespace {

TypeChoice parse_choice(Tokens& tokens, const TypeSets& type_sets) {
  TypeChoice choice;
  if (!tokens.accept("*")) {
    do {
      add_unique(choice, parse_types(tokens.take_word("a type"), type_sets));
    } while (tokens.accept("|"));
  }
  return choice;
}

std::vector<TypeChoice> parse_choices(Tokens& tokens, const TypeSets& type_sets) {
  std::vector<TypeChoice> choices;
  if (!tokens.peek().empty() && tokens.peek() != "->") {
    do {
      choices.push_back(parse_choice(tokens, type_sets));
    } while (tokens.accept(","));
  }
  return choices;
}

std::string word_signature(const TypeSignature& signature) {
  const auto word_side = [](const std::vector<TypeChoice>& choices) {
    std::vector<std::string> words;
    for (const TypeChoice& choice : choices) {
      words.push_back(choice.empty() ? "*" : fmt::format("{}", fmt::join(choice, "|")));
    }
    return fmt::format("{}", fmt::join(words, ", "));
  };
  return fmt::format("{}{}->{}{}", word_side(signature.inputs), signature.inputs.empty() ? "" : " ",
                     signature.outputs.empty() ? "" : " ", word_side(signature.outputs));
}

using OperandAt = const TensorInfo* (OperatorFacts::*)(std::size_t) const;

bool fits(const std::vector<TypeChoice>& choices, const OperatorFacts& op, OperandAt operand) {
  for (std::size_t position = 0; position < choices.size(); ++position) {
    const TensorInfo* tensor = (op.*operand)(position);
    if (tensor != nullptr && !choices[position].empty() && std::ranges::count(choices[position], tensor->dtype) == 0) {
      return false;
    }
  }
  return true;
}

TypeSignature signature_of(const OperatorFacts& op) {
  const auto side = [&](std::size_t count, OperandAt operand) {
    std::vector<TypeChoice> choices;
    for (std::size_t position = 0; position < count; ++position) {
      const TensorInfo* tensor = (op.*operand)(position);
      choices.push_back(tensor != nullptr ? TypeChoice{tensor->dtype} : TypeChoice());
    }
    return choices;
  };
  return {side(op.info().inputs.size(), &OperatorFacts::input), side(op.info().outputs.size(), &OperatorFacts::output)};
}

}  // namespace

void add_unique(std::vector<DType>& types, const std::vector<DType>& more) {
  for (const DType dtype : more) {
    if (std::ranges::count(types, dtype) == 0) {
      types.push_back(dtype);
    }
  }
}

void add_types(TypeList& list, std::string_view text, const TypeSets& type_sets) {
  Tokens tokens(text);
  std::vector<TypeChoice> inputs = parse_choices(tokens, type_sets);
  if (inputs.size() == 1 && !inputs[0].empty() && tokens.peek().empty()) {
    add_unique(list.plain, inputs[0]);
    return;
  }
  tokens.expect("->");
  list.signatures.push_back({std::move(inputs), parse_choices(tokens, type_sets)});
  tokens.expect_end();
}

std::vector<std::string> word_types(const TypeList& list) {
  std::vector<std::string> words;
  for (const DType dtype : list.plain) {
    words.emplace_back(dtype_name(dtype));
  }
  for (const TypeSignature& signature : list.signatures) {
    words.push_back(word_signature(signature));
  }
  return words;
}

std::optional<Failure> check_types(const TypeList& list, const OperatorFacts& op) {
  const auto is_met = [&](const TypeSignature& signature) {
    return fits(signature.inputs, op, &OperatorFacts::input) && fits(signature.outputs, op, &OperatorFacts::output);
  };
  if (list.empty() || std::ranges::any_of(list.signatures, is_met)) {
    return std::nullopt;
  }
  if (!list.plain.empty()) {
    std::optional<Member> odd;
    for_each_member(list.subject, {op.model(), &op}, [&](const Member& member) {
      if (!odd && member.tensor.index >= 0 && std::ranges::count(list.plain, member.tensor.info().dtype) == 0) {
        odd = member;
      }
    });
    if (!odd) {
      return std::nullopt;
    }
    if (list.signatures.empty()) {
      return Failure{fmt::format("{} is {}", name_of(*odd), odd->tensor.info().dtype),
                     word_list(word_types(list), "or")};
    }
  }
  return Failure{word_signature(signature_of(op)), fmt::format("{}", fmt::join(word_types(list), "; "))};
}

}  // namespace litho::targets
