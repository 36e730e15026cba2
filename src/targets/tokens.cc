#include "targets/tokens.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/error.h"

namespace litho::targets {
namespace {

/// It bounds the depth of an expression, and so of every recursion over one.
constexpr std::size_t kMaxLength = 4000;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

std::size_t token_length(std::string_view text) {
  const auto run = [&](auto&& belongs) { return std::ranges::find_if_not(text, belongs) - text.begin(); };
  if (is_letter(text[0])) {
    return run([](char c) { return is_letter(c) || is_digit(c); });
  }
  if (is_digit(text[0])) {
    const std::string_view before_range = text.substr(0, text.find(".."));
    double value = 0;
    return std::from_chars(before_range.data(), before_range.data() + before_range.size(), value).ptr - text.data();
  }
  if (text[0] == '\'') {
    const std::size_t end = text.find('\'', 1);
    require(end != std::string_view::npos, "a quotation mark is not closed");
    return end + 1;
  }
  for (const std::string_view sign : {"==", "!=", "<=", ">=", "..", "->"}) {
    if (text.starts_with(sign)) {
      return 2;
    }
  }
  // A character beyond ASCII stays whole, for the message about it.
  return std::max<std::size_t>(1, run([](char c) { return (c & 0x80) != 0; }));
}

}  // namespace

Tokens::Tokens(std::string_view text) : rest_(text) {
  require(text.size() <= kMaxLength, "it has {} characters, and the most is {}", text.size(), kMaxLength);
  take();
}

bool Tokens::at_word() const { return !token_.empty() && is_letter(token_[0]); }
bool Tokens::at_number() const { return !token_.empty() && is_digit(token_[0]); }

std::string_view Tokens::take() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
  const std::string_view next = rest_.substr(0, rest_.empty() ? 0 : token_length(rest_));
  rest_.remove_prefix(next.size());
  return std::exchange(token_, next);
}

std::string_view Tokens::take_word(std::string_view what) {
  if (!at_word()) {
    fail_for_want_of(what);
  }
  return take();
}

double Tokens::take_number() {
  double value = 0;
  if (!at_number() || std::from_chars(token_.data(), token_.data() + token_.size(), value).ec != std::errc()) {
    fail_for_want_of("a number");
  }
  take();
  return value;
}

bool Tokens::accept(std::string_view token) {
  const bool is_next = token_ == token;
  if (is_next) {
    take();
  }
  return is_next;
}

void Tokens::expect(std::string_view token) {
  if (!accept(token)) {
    fail_for_want_of(quote(token));
  }
}

void Tokens::expect_end() const {
  if (!token_.empty()) {
    fail_for_want_of("the end");
  }
}

void Tokens::fail_for_want_of(std::string_view what) const {
  const std::string_view meant = token_ == "=" ? "==" : token_ == "&" ? "and" : token_ == "!" ? "not" : "";
  fail("expected {}, but found {}{}", what, token_.empty() ? "the end" : quote(token_),
       meant.empty() ? "" : fmt::format("; did you mean {}?", quote(meant)));
}

}  // namespace litho::targets
