/// Text for people: results go to standard output, and everything else to standard error.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "litho/error.h"
#include "litho/tensor.h"

namespace litho::cli {

/// Says what the command did on the user's behalf.
void note(std::string_view message);
/// Says that the result may not be what the user wants.
void warn(std::string_view message);
void print_error(std::string_view message);
void print_heading(std::string_view text);
/// An indented line with a short label. Prints nothing if `text` is empty.
void print_field(std::string_view label, std::string_view text);

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// Calls `function`, and starts the message of any `Error` that it throws with `subject`.
template <typename Function>
auto about(std::string_view subject, const Function& function) {
  try {
    return function();
  } catch (const Error& error) {
    fail("{}: {}", subject, error.what());
  }
}

/// In double quotes, with control characters and bytes that are not UTF-8 escaped.
std::string quote(std::string_view text);
/// As `quote`, for a place that needs no quotes.
std::string escape(std::string_view text);

std::string join(std::span<const std::string> parts, std::string_view separator = ", ");
/// "1 class", "2 classes".
std::string count_of(std::size_t count, std::string_view one, std::string_view many);
/// "1x224x224x3", with "?" for an open size, or "scalar".
std::string format_shape(const Dims& shape);
/// "int8 1x224x224x3".
std::string format_type(DType dtype, const Dims& shape);
/// "127.5", or "123.7,116.3,103.5" as a flag takes it.
std::string format_numbers(std::span<const double> numbers);
/// "3.39 MiB".
std::string format_bytes(std::size_t bytes);
/// "301 M".
std::string format_count(std::int64_t count);
/// "41.5%", which is "0%" only for none and "100%" only for all; or "-" if `whole` is 0.
std::string format_share(std::uint64_t part, std::uint64_t whole);
/// "CONV_2D", or "Name (custom)".
std::string format_operator(std::string_view name, bool is_custom);
/// "5", or "2:5" in subgraph 2.
std::string format_operator_index(int subgraph, int index);
/// "4.21 ms".
std::string format_seconds(double seconds);

/// Indented rows whose columns line up.
class Table {
 public:
  /// One character for each column: '<' aligns it left and '>' right.
  explicit Table(std::string_view alignments) : alignments_(alignments) {}

  void add(std::initializer_list<std::string_view> row);
  void print() const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace litho::cli
