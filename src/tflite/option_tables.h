/// Which operators there are, and what options each has: options.fbs as plain data.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "litho/operator.h"

namespace reflection {
struct Field;
struct Object;
struct Schema;
}  // namespace reflection

namespace litho::tflite {

enum class OptionKind : std::uint8_t { Boolean, Integer, Real, Member, Text, Integers, Reals };

struct OptionSpec {
  std::string_view name;
  OptionKind kind = OptionKind::Integer;
  std::vector<std::string_view> members;  ///< Of an enumeration, by number.
  OptionValue fallback;                   ///< What leaving it out means. A member is its number here.
  std::int64_t min = 0;                   ///< Of the integers that the file can hold in it.
  std::int64_t max = 0;
  bool holds_subgraphs = false;
  const reflection::Field* field = nullptr;
};

const reflection::Schema& binary_schema();

/// In the order of their codes.
std::span<const std::string_view> builtin_names();

/// Throws `Error`, with a suggestion, unless the format has an operator of this name.
void require_builtin(std::string_view name);

/// Whether it is one of the custom operators that Litho defines, which need not be marked as custom.
bool is_litho_operator(std::string_view name);

/// Sorted by name. A custom operator that is not Litho's has none, and may hold anything.
std::span<const OptionSpec> option_specs(std::string_view op, bool is_custom = false);

/// Throws `Error`, with a suggestion, if the operator has no such option.
const OptionSpec& option_spec(std::string_view op, bool is_custom, std::string_view name);

/// The number of a member, whose case does not matter. Throws `Error`, with a suggestion, if there is none.
std::int64_t member_number(const OptionSpec& spec, std::string_view member);

/// The table that holds a builtin's options. Null if it has none.
const reflection::Object* options_table(std::string_view op);

}  // namespace litho::tflite
