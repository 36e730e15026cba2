#include "targets/parse_condition.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/dtype.h"
#include "base/suggest.h"
#include "targets/tokens.h"
#include "targets/wording.h"
#include "tflite/option_tables.h"

namespace litho::targets {
namespace {

using Form = Expression::Form;
using Words = std::vector<std::string_view>;

constexpr int kMaxNesting = 32;
constexpr int kMaxPosition = 1024;

struct NamedList {
  std::string_view name;
  TensorList of_operator;
  std::optional<TensorList> of_model;
};

constexpr auto kLists = std::to_array<NamedList>({
    {"inputs", TensorList::Inputs, TensorList::ModelInputs},
    {"outputs", TensorList::Outputs, TensorList::ModelOutputs},
    {"tensors", TensorList::Operands, TensorList::ModelTensors},
    {"intermediates", TensorList::Intermediates},
});

template <typename Table>
Words names_in(const Table& table) {
  Words names;
  for (const auto& row : table) {
    names.push_back(row.name);
  }
  return names;
}

template <typename Table>
std::optional<std::size_t> find_row(const Table& table, std::string_view name) {
  const auto found = std::ranges::find_if(table, [&](const auto& row) { return row.name == name; });
  return found != table.end() ? std::optional<std::size_t>(found - table.begin()) : std::nullopt;
}

int parse_position(Tokens& tokens) {
  const int sign = tokens.accept("-") ? -1 : 1;
  const double position = tokens.take_number();
  require(position <= kMaxPosition && position == static_cast<int>(position),
          "a position must be a whole number up to {}, not {}", kMaxPosition, position);
  return sign * static_cast<int>(position);
}

Subject parse_positions(Tokens& tokens, TensorList list) {
  Subject subject = {list};
  if (!tokens.accept("[")) {
    return subject;
  }
  require(list != TensorList::Operands && list != TensorList::ModelTensors, "\"tensors\" takes no positions");
  do {
    const int first = parse_position(tokens);
    const int last = tokens.accept("..") ? parse_position(tokens) : first;
    require(first <= last && (first < 0) == (last < 0), "the range {}..{} must rise, and not pass 0", first, last);
    for (int position = first; position <= last; ++position) {
      subject.positions.push_back(position);
    }
    require(subject.positions.size() <= kMaxPosition + 1, "a group has more than {} positions", kMaxPosition + 1);
  } while (tokens.accept(","));
  tokens.expect("]");
  return subject;
}

Expression literal(Kind kind, Value value) { return {.kind = kind, .literal = std::move(value)}; }

Expression combine(Form form, Kind kind, std::string_view symbol, std::vector<Expression> operands) {
  return {form, kind, std::string(symbol), std::move(operands)};
}

bool is_text(Kind kind) { return kind == Kind::Text || kind == Kind::Type || kind == Kind::Operator; }

Expression numeric(Expression value) {
  if (is_text(value.kind)) {
    fail("{} is not a number", name_of(value));
  }
  return value;
}

/// The file keeps a boolean option as a number.
Expression truth(Expression value) {
  if (value.kind != Kind::Flag && (value.form != Form::Option || is_text(value.kind))) {
    fail("{} is neither true nor false: compare it with something", name_of(value));
  }
  return value;
}

/// By recursive descent, with a function for each strength of binding.
class Parser {
 public:
  Parser(std::string_view text, const Vocabulary& vocabulary) : tokens_(text), vocabulary_(vocabulary) {}

  Condition parse() && {
    Expression root = either();
    tokens_.expect_end();
    condition_.root = truth(std::move(root));
    return std::move(condition_);
  }

 private:
  using Level = Expression (Parser::*)();

  Expression nested(Level level) {
    require(++depth_ <= kMaxNesting, "it nests more than {} deep", kMaxNesting);
    Expression result = (this->*level)();
    --depth_;
    return result;
  }

  Expression logic(Form form, std::string_view word, Level level) {
    Expression first = (this->*level)();
    if (tokens_.peek() != word) {
      return first;
    }
    std::vector<Expression> operands = {truth(std::move(first))};
    while (tokens_.accept(word)) {
      operands.push_back(truth((this->*level)()));
    }
    return combine(form, Kind::Flag, word, std::move(operands));
  }

  Expression either() { return logic(Form::Or, "or", &Parser::both); }
  Expression both() { return logic(Form::And, "and", &Parser::negation); }

  Expression negation() {
    return tokens_.accept("not") ? combine(Form::Not, Kind::Flag, "", {truth(nested(&Parser::negation))})
                                 : comparison();
  }

  Expression comparison() {
    Expression left = sum();
    const std::string_view sign = tokens_.peek();
    if (sign == "in" || sign == "not") {
      const Form form = tokens_.accept("not") ? Form::NotIn : Form::In;
      tokens_.expect("in");
      return membership(form, std::move(left));
    }
    if (tokens_.accept("==") || tokens_.accept("!=")) {
      return equality(sign, std::move(left));
    }
    if (sign == "<" || sign == "<=" || sign == ">" || sign == ">=") {
      tokens_.take();
      return combine(Form::Comparison, Kind::Flag, sign, {numeric(std::move(left)), numeric(sum())});
    }
    return left;
  }

  Expression equality(std::string_view sign, Expression left) {
    std::vector<Expression> operands = {std::move(left)};
    add_counterparts(operands);
    if (operands.size() != 2) {
      return combine(sign == "==" ? Form::In : Form::NotIn, Kind::Flag, "", std::move(operands));
    }
    if (operands[1].form == Form::Literal && operands[1].kind == Kind::Flag) {
      const bool is_wanted = (std::get<double>(operands[1].literal) != 0) == (sign == "==");
      Expression flag = truth(std::move(operands[0]));
      return is_wanted ? flag : combine(Form::Not, Kind::Flag, "", {flag});
    }
    return combine(Form::Comparison, Kind::Flag, sign, std::move(operands));
  }

  Expression membership(Form form, Expression left) {
    std::vector<Expression> operands = {std::move(left)};
    const bool is_list = tokens_.accept("[");
    if (!is_list && !vocabulary_.type_sets.contains(tokens_.peek())) {
      tokens_.fail_for_want_of("a list in brackets");
    }
    do {
      add_counterparts(operands);
    } while (is_list && tokens_.accept(","));
    if (is_list) {
      tokens_.expect("]");
    }
    return combine(form, Kind::Flag, "", std::move(operands));
  }

  /// Reads what the first operand is compared with. A set of types is several.
  void add_counterparts(std::vector<Expression>& operands) {
    const Kind kind = operands[0].kind;
    if ((is_text(kind) || kind == Kind::Any) && (tokens_.at_text() || (tokens_.at_word() && !at_keyword()))) {
      for (std::string& name : meanings(tokens_.take(), operands[0])) {
        operands.push_back(literal(Kind::Text, std::move(name)));
      }
      return;
    }
    Expression other = sum();
    if (kind != Kind::Any && other.kind != Kind::Any && is_text(kind) != is_text(other.kind)) {
      fail("{} cannot be compared with {}", name_of(operands[0]), name_of(other));
    }
    operands.push_back(std::move(other));
  }

  /// What a bare word or a quoted text stands for, beside the thing that it is compared with.
  std::vector<std::string> meanings(std::string_view token, const Expression& other) const {
    const bool is_quoted = token.starts_with('\'');
    const std::string_view word = is_quoted ? token.substr(1, token.size() - 2) : token;
    if (other.kind == Kind::Type) {
      std::vector<std::string> names;
      for (const DType dtype : parse_types(word, vocabulary_.type_sets)) {
        names.emplace_back(dtype_name(dtype));
      }
      return names;
    }
    if (other.kind == Kind::Operator && !is_quoted) {
      tflite::require_builtin(word);
    }
    if (other.form == Form::Option && other.kind != Kind::Any) {
      Words members;
      for (const tflite::OptionSpec* spec : option_specs()) {
        if (spec->name == other.symbol) {
          members.insert(members.end(), spec->members.begin(), spec->members.end());
        }
      }
      if (!members.empty() && std::ranges::count(members, word) == 0) {
        fail("{} is never {}{}", other.symbol, quote(word), did_you_mean(word, members));
      }
    }
    return {std::string(word)};
  }

  Expression arithmetic(std::string_view signs, Level level) {
    Expression left = (this->*level)();
    while (tokens_.peek().size() == 1 && signs.find(tokens_.peek()) != std::string_view::npos) {
      Expression result = combine(Form::Arithmetic, Kind::Number, tokens_.take(), {});
      result.operands.push_back(numeric(std::move(left)));
      result.operands.push_back(numeric((this->*level)()));
      left = std::move(result);
    }
    return left;
  }

  Expression sum() { return arithmetic("+-", &Parser::term); }
  Expression term() { return arithmetic("*/%", &Parser::signed_value); }

  Expression signed_value() {
    if (!tokens_.accept("-")) {
      return element();
    }
    if (tokens_.at_number()) {
      return literal(Kind::Number, -tokens_.take_number());
    }
    return combine(Form::Arithmetic, Kind::Number, "*",
                   {literal(Kind::Number, -1.0), numeric(nested(&Parser::signed_value))});
  }

  Expression element() {
    Expression list = primary();
    if (!tokens_.accept("[")) {
      return list;
    }
    Expression result = combine(Form::Element, Kind::Number, "", {numeric(std::move(list))});
    result.operands.push_back(numeric(nested(&Parser::sum)));
    if (tokens_.accept("..")) {
      result.form = Form::Range;
      result.operands.push_back(numeric(nested(&Parser::sum)));
    }
    tokens_.expect("]");
    return result;
  }

  Expression primary() {
    if (tokens_.at_number()) {
      return literal(Kind::Number, tokens_.take_number());
    }
    if (tokens_.accept("(")) {
      Expression inner = nested(&Parser::either);
      tokens_.expect(")");
      return inner;
    }
    return tokens_.accept("[") ? list_of_numbers() : named(tokens_.take_word("a measure or a number"));
  }

  Expression list_of_numbers() {
    Numbers numbers;
    while (!tokens_.accept("]")) {
      if (!numbers.empty()) {
        tokens_.expect(",");
      }
      numbers.push_back(tokens_.accept("-") ? -tokens_.take_number() : tokens_.take_number());
    }
    return literal(Kind::Number, std::move(numbers));
  }

  static Words keywords() {
    Words names = {"options", "operator", "model", "true", "false"};
    std::ranges::copy(names_in(kLists), std::back_inserter(names));
    std::ranges::copy(names_in(functions()), std::back_inserter(names));
    return names;
  }

  bool at_keyword() const { return std::ranges::count(keywords(), tokens_.peek()) != 0; }

  Expression named(std::string_view word) {
    if (word == "true" || word == "false") {
      return literal(Kind::Flag, word == "true" ? 1.0 : 0.0);
    }
    if (const auto function = find_row(functions(), word)) {
      return call(*function);
    }
    if (word == "model") {
      const std::string_view name = member();
      const auto list = find_row(kLists, name);
      return list && kLists[*list].of_model ? of_tensors(*kLists[*list].of_model)
                                            : measure(Form::ModelMeasure, model_measures(), "the model", name);
    }
    condition_.reads_operator = true;
    if (word == "operator") {
      return measure(Form::OperatorMeasure, operator_measures(), "an operator", member());
    }
    if (word == "options") {
      return option(member());
    }
    if (const auto list = find_row(kLists, word)) {
      return of_tensors(kLists[*list].of_operator);
    }
    fail("{} is not a subject or a function{}", quote(word), did_you_mean(word, keywords()));
  }

  std::string_view member() {
    tokens_.expect(".");
    return tokens_.take_word("a name");
  }

  Expression call(std::size_t function) {
    Expression result = {.form = Form::Call, .kind = Kind::Number, .row = function};
    tokens_.expect("(");
    do {
      result.operands.push_back(numeric(nested(&Parser::either)));
    } while (tokens_.accept(","));
    tokens_.expect(")");
    return result;
  }

  template <typename Table>
  static Expression measure(Form form, const Table& table, std::string_view owner, std::string_view name) {
    const auto row = find_row(table, name);
    if (!row) {
      fail("{} has no measure {}{}", owner, quote(name), did_you_mean(name, names_in(table)));
    }
    return {.form = form, .kind = table[*row].kind, .row = *row};
  }

  Expression of_tensors(TensorList list) {
    const Subject subject = parse_positions(tokens_, list);
    if (subject.is_group()) {
      require(condition_.group.value_or(subject) == subject, "it names two groups of tensors, and may name only one");
      condition_.group = subject;
    }
    Expression result = measure(Form::TensorMeasure, tensor_measures(), "a tensor", member());
    result.subject = subject;
    return result;
  }

  std::vector<const tflite::OptionSpec*> option_specs() const {
    std::vector<const tflite::OptionSpec*> specs;
    for (const bool is_custom : {false, true}) {
      for (const std::string& name : is_custom ? vocabulary_.customs : vocabulary_.builtins) {
        for (const tflite::OptionSpec& spec : tflite::option_specs(name, is_custom)) {
          specs.push_back(&spec);
        }
      }
    }
    return specs;
  }

  Expression option(std::string_view name) const {
    // Litho does not know what the options of others' custom operators are.
    if (!std::ranges::all_of(vocabulary_.customs,
                             [](const std::string& op) { return tflite::is_litho_operator(op); })) {
      return combine(Form::Option, Kind::Any, name, {});
    }
    Words known;
    std::optional<Kind> kind;
    for (const tflite::OptionSpec* spec : option_specs()) {
      known.push_back(spec->name);
      if (spec->name == name) {
        const Kind own = spec->kind == tflite::OptionKind::Member || spec->kind == tflite::OptionKind::Text
                             ? Kind::Text
                             : Kind::Number;
        kind = kind == Kind::Text ? Kind::Text : own;  // `padding` is a list in StableHLO.
      }
    }
    if (!kind) {
      fail("none of its operators has the option {}{}", quote(name), did_you_mean(name, known));
    }
    return combine(Form::Option, *kind, name, {});
  }

  Tokens tokens_;
  const Vocabulary& vocabulary_;
  Condition condition_;
  int depth_ = 0;
};

}  // namespace

Condition parse_condition(std::string_view text, const Vocabulary& vocabulary) {
  return Parser(text, vocabulary).parse();
}

Subject parse_subject(std::string_view text) {
  Tokens tokens(text);
  const std::string_view name = tokens.take_word("operands, such as inputs[0]");
  const auto list = find_row(kLists, name);
  if (!list) {
    fail("{} is not a list of operands{}", quote(name), did_you_mean(name, names_in(kLists)));
  }
  Subject subject = parse_positions(tokens, kLists[*list].of_operator);
  tokens.expect_end();
  return subject;
}

std::vector<DType> parse_types(std::string_view name, const TypeSets& type_sets) {
  Words known;
  for (int number = 0; number < kDTypeCount; ++number) {
    const auto dtype = static_cast<DType>(number);
    if (known.emplace_back(dtype_name(dtype)) == name) {
      return {dtype};
    }
  }
  for (const auto& [set, types] : type_sets) {
    if (known.emplace_back(set) == name) {
      return types;
    }
  }
  fail("there is no type {}{}", quote(name), did_you_mean(name, known));
}

}  // namespace litho::targets
