#pragma once

#include <string_view>

namespace litho::targets {

/// A line of a profile as words, numbers, 'texts' and signs. Mistakes are thrown as `Error`.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  /// Empty at the end.
  std::string_view peek() const { return token_; }
  bool at_word() const;
  bool at_number() const;
  bool at_text() const { return token_.starts_with('\''); }

  std::string_view take();
  std::string_view take_word(std::string_view what);
  double take_number();
  /// Takes the next token if it is this one.
  bool accept(std::string_view token);
  void expect(std::string_view token);
  void expect_end() const;
  [[noreturn]] void fail_for_want_of(std::string_view what) const;

 private:
  std::string_view token_;
  std::string_view rest_;
};

}  // namespace litho::targets
