#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace litho::tflite {

/// An operator's options, by the names that the format gives them. One that is absent reads as zero or empty,
/// as it does in LiteRT when an operator has no table of options. Booleans are integers, and an integer and a real
/// can be read as each other, because those who write a custom operator's options do not keep them apart.
class Options {
 public:
  using Value = std::variant<std::int64_t, double, std::string, std::vector<std::int64_t>, std::vector<double>>;

  void set(std::string name, Value value) { entries_.emplace_back(std::move(name), std::move(value)); }

  const std::vector<std::pair<std::string, Value>>& entries() const { return entries_; }
  bool has(std::string_view name) const { return find(name) != nullptr; }
  std::int64_t integer(std::string_view name) const {
    const double real = get<double>(name);
    return get<std::int64_t>(name) + (std::abs(real) < 0x1p63 ? static_cast<std::int64_t>(real) : 0);
  }
  bool flag(std::string_view name) const { return integer(name) != 0; }
  float real(std::string_view name) const {
    const auto* whole = std::get_if<std::int64_t>(find(name));
    return whole != nullptr ? static_cast<float>(*whole) : static_cast<float>(get<double>(name));
  }
  /// A string, or an array of bytes.
  std::string text(std::string_view name) const { return get<std::string>(name); }
  std::vector<std::int64_t> integers(std::string_view name) const { return get<std::vector<std::int64_t>>(name); }
  std::vector<double> reals(std::string_view name) const {
    const std::vector<std::int64_t> whole = integers(name);
    return whole.empty() ? get<std::vector<double>>(name) : std::vector<double>(whole.begin(), whole.end());
  }

 private:
  const Value* find(std::string_view name) const {
    for (const auto& [key, value] : entries_) {
      if (key == name) {
        return &value;
      }
    }
    return nullptr;
  }

  template <typename T>
  T get(std::string_view name) const {
    const T* value = std::get_if<T>(find(name));
    return value != nullptr ? *value : T{};
  }

  std::vector<std::pair<std::string, Value>> entries_;
};

}  // namespace litho::tflite
