#include "terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace litho::cli {
namespace {

constexpr std::string_view kBold = "1";
constexpr std::string_view kBoldRed = "1;31";
constexpr std::string_view kBoldYellow = "1;33";

std::string styled(std::FILE* stream, std::string_view style, std::string_view text) {
  const char* no_color = std::getenv("NO_COLOR");
  if (isatty(fileno(stream)) == 0 || (no_color != nullptr && *no_color != '\0')) {
    return std::string(text);
  }
  return fmt::format("\x1b[{}m{}\x1b[0m", style, text);
}

void print_message(std::string_view style, std::string_view kind, std::string_view message) {
  // Unlike fmt::print, this does not throw when there is nowhere left to report to.
  std::fputs(fmt::format("{} {}\n", styled(stderr, style, kind), message).c_str(), stderr);
}

/// Three significant digits, in the first of `units` that brings the value under 1000.
std::string format_in_units(double value, double step, std::span<const std::string_view> units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) {
    value /= step;
  }
  return fmt::format(fmt::runtime(value < 999.5 ? "{:.3g}{}" : "{:.0f}{}"), value, units[unit]);
}

std::size_t code_points(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void note(std::string_view message) { print_message(kBold, "note:", message); }
void warn(std::string_view message) { print_message(kBoldYellow, "warning:", message); }
void print_error(std::string_view message) { print_message(kBoldRed, "error:", message); }
void print_heading(std::string_view text) { fmt::print("{}\n", styled(stdout, kBold, text)); }

void print_field(std::string_view label, std::string_view text) {
  if (!text.empty()) {
    fmt::print("  {:<7}  {}\n", label, text);
  }
}

std::string quote(std::string_view text) { return fmt::format("{:?}", text); }

std::string escape(std::string_view text) {
  const std::string quoted = quote(text);
  return quoted.substr(1, quoted.size() - 2);
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    text += i == 0 ? "" : separator;
    text += parts[i];
  }
  return text;
}

std::string count_of(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string format_shape(const Dims& shape) {
  std::vector<std::string> sizes;
  for (const std::int64_t size : shape) {
    sizes.push_back(size < 0 ? "?" : std::to_string(size));
  }
  return shape.empty() ? "scalar" : join(sizes, "x");
}

std::string format_type(DType dtype, const Dims& shape) {
  return fmt::format("{} {}", dtype_name(dtype), format_shape(shape));
}

std::string format_numbers(std::span<const double> numbers) {
  std::vector<std::string> parts;
  for (const double number : numbers) {
    parts.push_back(fmt::format("{:.6g}", number));
  }
  return join(parts, ",");
}

std::string format_bytes(std::size_t bytes) {
  constexpr std::array<std::string_view, 5> kUnits = {" B", " KiB", " MiB", " GiB", " TiB"};
  return format_in_units(static_cast<double>(bytes), 1024, kUnits);
}

std::string format_count(std::int64_t count) {
  constexpr std::array<std::string_view, 5> kUnits = {"", " k", " M", " G", " T"};
  return format_in_units(static_cast<double>(count), 1000, kUnits);
}

std::string format_share(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) {
    return "-";
  }
  if (part == 0 || part == whole) {
    return part == 0 ? "0%" : "100%";
  }
  return fmt::format("{:.1f}%", std::clamp(100 * static_cast<double>(part) / static_cast<double>(whole), 0.1, 99.9));
}

std::string format_operator(std::string_view name, bool is_custom) {
  return escape(name) + (is_custom ? " (custom)" : "");
}

std::string format_operator_index(int subgraph, int index) {
  return subgraph == 0 ? std::to_string(index) : fmt::format("{}:{}", subgraph, index);
}

std::string format_seconds(double seconds) {
  constexpr std::array<std::string_view, 3> kUnits = {" us", " ms", " s"};
  return format_in_units(seconds * 1e6, 1000, kUnits);
}

void Table::add(std::initializer_list<std::string_view> row) { rows_.emplace_back(row.begin(), row.end()); }

void Table::print() const {
  std::vector<std::size_t> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths.at(column) = std::max(widths.at(column), code_points(row[column]));
    }
  }
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (widths[column] > 0) {
        const std::string padding(widths[column] - code_points(row[column]), ' ');
        line += "  ";
        line += alignments_[column] == '<' ? row[column] + padding : padding + row[column];
      }
    }
    line.erase(line.find_last_not_of(' ') + 1);
    fmt::print("{}\n", line);
  }
}

}  // namespace litho::cli
