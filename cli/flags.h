#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "fail.h"
#include "flag_values.h"
#include "text.h"

namespace litho::cli {

/// Declares flags under one heading of a command's help.
class Flags {
 public:
  Flags(CLI::App& command, std::string heading) : command_(command), heading_(std::move(heading)) {}

  void toggle(const std::string& name, bool& target, const std::string& help) {
    command_.add_flag_callback(name, [&target] { target = true; }, help)->group(heading_);
  }

  CLI::Option* value(const std::string& name, const std::string& placeholder,
                     const std::function<void(const std::string&)>& store, const std::string& help) {
    const auto store_each = [name, store](const CLI::results_t& values) {
      for (const std::string& text : values) {
        about(name, [&] { store(text); });
      }
      return true;
    };
    return command_.add_option(name, store_each, help)->type_name(placeholder)->group(heading_);
  }

  template <typename Target>
  CLI::Option* text(const std::string& name, const std::string& placeholder, Target& target, const std::string& help) {
    return value(name, placeholder, [&target](const std::string& given) { target = given; }, help);
  }

  void repeated(const std::string& name, const std::string& placeholder, std::vector<std::string>& target,
                const std::string& help) {
    value(
        name, placeholder, [&target](const std::string& given) { target.push_back(given); }, help + "; may be repeated")
        ->take_all();
  }

  template <typename Target>
  void integer(const std::string& name, Target& target, int least, const std::string& help) {
    value(name, "N", [&target, least](const std::string& given) { target = parse_integer(given, least); }, help);
  }

  void numbers(const std::string& name, std::vector<double>& target, const std::string& help) {
    value(name, "X[,X,X]", [&target](const std::string& given) { target = parse_numbers(given); }, help);
  }

  void bytes(const std::string& name, std::optional<std::size_t>& target, const std::string& help) {
    value(name, "SIZE", [&target](const std::string& given) { target = parse_bytes(given); }, help);
  }

  /// `words` name the values of `Enum`, in order.
  template <typename Enum, typename Target>
  void choice(const std::string& name, Target& target, const std::vector<std::string>& words, const std::string& help) {
    const auto store = [&target, words](const std::string& given) {
      target = static_cast<Enum>(parse_choice(given, words));
    };
    value(name, join(words, "|"), store, help);
  }

 private:
  CLI::App& command_;
  std::string heading_;
};

}  // namespace litho::cli
