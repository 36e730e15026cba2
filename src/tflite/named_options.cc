#include "tflite/named_options.h"

#include <limits>

#include "base/error.h"
#include "tflite/flexbuffer.h"

namespace litho::tflite {
namespace {

using Integers = std::vector<std::int64_t>;
using Reals = std::vector<double>;

OptionValue read_named(const OptionSpec& spec, const Options& options) {
  const std::int64_t number = options.integer(spec.name);
  switch (spec.kind) {
    case OptionKind::Boolean: return std::int64_t{number != 0 ? 1 : 0};
    case OptionKind::Integer: return number;
    case OptionKind::Real: return double{options.real(spec.name)};
    case OptionKind::Member:
      return number >= 0 && number < std::ssize(spec.members) ? OptionValue(std::string(spec.members[number])) : number;
    case OptionKind::Text: return options.text(spec.name);
    case OptionKind::Integers: return options.integers(spec.name);
    case OptionKind::Reals: return options.reals(spec.name);
  }
  LITHO_UNREACHABLE();
}

template <typename T>
const T& expect(const OptionSpec& spec, const OptionValue& value, std::string_view wanted) {
  constexpr std::array kGiven = {"an integer", "a real number", "a string", "a list of integers", "a list of reals"};
  require(std::holds_alternative<T>(value), "{} must be {}, not {}", spec.name, wanted, kGiven.at(value.index()));
  return std::get<T>(value);
}

std::int64_t checked(const OptionSpec& spec, std::int64_t number) {
  require(number >= spec.min && number <= spec.max, "{} has {}, and must be from {} to {}", spec.name, number, spec.min,
          spec.max);
  return number;
}

/// As the file will have it.
double checked(const OptionSpec& spec, double real) {
  require(!std::isfinite(real) || std::abs(real) <= std::numeric_limits<float>::max(),
          "{} has {}, which is too large for a float32", spec.name, real);
  return static_cast<float>(real);
}

template <typename T>
std::vector<T> checked(const OptionSpec& spec, std::vector<T> values) {
  for (T& value : values) {
    value = checked(spec, value);
  }
  return values;
}

OptionValue to_stored(const OptionSpec& spec, const OptionValue& value) {
  const auto* number = std::get_if<std::int64_t>(&value);
  const auto* numbers = std::get_if<Integers>(&value);
  switch (spec.kind) {
    case OptionKind::Boolean: return checked(spec, expect<std::int64_t>(spec, value, "a boolean"));
    case OptionKind::Integer: return checked(spec, expect<std::int64_t>(spec, value, "an integer"));
    case OptionKind::Real:
      return checked(spec, number != nullptr ? static_cast<double>(*number) : expect<double>(spec, value, "a number"));
    case OptionKind::Member:
      return number != nullptr ? checked(spec, *number)
                               : member_number(spec, expect<std::string>(spec, value, "a name"));
    case OptionKind::Text: return expect<std::string>(spec, value, "a string");
    case OptionKind::Integers: return checked(spec, expect<Integers>(spec, value, "a list of integers"));
    case OptionKind::Reals:
      return checked(spec, numbers != nullptr ? Reals(numbers->begin(), numbers->end())
                                              : expect<Reals>(spec, value, "a list of numbers"));
  }
  LITHO_UNREACHABLE();
}

}  // namespace

std::optional<std::int64_t> implied_option(std::string_view name, const Operator& op) {
  const auto input = [&](std::size_t at) { return at < op.inputs.size() && op.inputs[at] ? &*op.inputs[at] : nullptr; };
  const auto type_of = [](const TensorInfo& tensor) { return static_cast<std::int64_t>(tensor.dtype); };
  const auto channels = [&](std::size_t at) {
    return input(at) != nullptr && !input(at)->shape.empty() ? input(at)->shape.back() : 0;
  };
  if (name == "values_count") {
    return std::ssize(op.inputs);
  }
  if (name == "num" || name == "num_splits") {
    return std::ssize(op.outputs);
  }
  if (name == "depth_multiplier" && channels(0) > 0) {
    return channels(1) / channels(0);
  }
  if (name == "in_data_type" && input(0) != nullptr) {
    return type_of(*input(0));
  }
  const bool is_result_type =
      name == "out_data_type" || name == "output_type" || name == "out_type" || name == "idx_out_type";
  return is_result_type && !op.outputs.empty() ? std::optional(type_of(op.outputs.back())) : std::nullopt;
}

OperatorOptions named_options(const OperatorInfo& op, const Options& options) {
  if (op.is_custom) {
    return {options.entries().begin(), options.entries().end()};
  }
  OperatorOptions named;
  for (const OptionSpec& spec : option_specs(op.name)) {
    named.emplace(spec.name, read_named(spec, options));
  }
  return named;
}

std::optional<OptionValue> named_option(const OperatorInfo& op, const Options& options, std::string_view name) {
  if (op.is_custom) {
    const auto found = std::ranges::find_if(options.entries(), [&](const auto& entry) { return entry.first == name; });
    return found != options.entries().end() ? std::optional(found->second) : std::nullopt;
  }
  const std::span<const OptionSpec> specs = option_specs(op.name);
  const auto spec = std::ranges::find(specs, name, &OptionSpec::name);
  return spec != specs.end() ? std::optional(read_named(*spec, options)) : std::nullopt;
}

Options numbered_options(const Operator& op) {
  const bool is_ours = is_litho_operator(op.name);
  if (op.is_custom && op.options.empty() && !op.custom_options.empty()) {
    return read_flexbuffer(op.custom_options);
  }
  Options options;
  if (op.is_custom && !is_ours) {
    for (const auto& [name, value] : op.options) {
      options.set(name, value);
    }
    return options;
  }
  if (!is_ours) {
    require_builtin(op.name);
  }
  require(op.is_custom || op.custom_options.empty(), "only a custom operator has custom options");
  for (const auto& [name, value] : op.options) {
    options.set(name, to_stored(option_spec(op.name, op.is_custom, name), value));
  }
  for (const OptionSpec& spec : option_specs(op.name)) {
    if (!options.has(spec.name)) {
      const std::optional<std::int64_t> implied = implied_option(spec.name, op);
      options.set(std::string(spec.name), to_stored(spec, implied ? *implied : spec.fallback));
    }
  }
  return options;
}

}  // namespace litho::tflite
