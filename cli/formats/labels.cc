#include "formats/labels.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "fail.h"
#include "formats/unicode.h"

namespace litho::cli {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// A spreadsheet puts a field in quotes if it holds a comma or a quote.
std::string unquoted(std::string_view field) {
  std::string text(field);
  if (field.size() > 2 && field.starts_with('"') && field.ends_with('"')) {
    text = text.substr(1, text.size() - 2);
    for (std::size_t at = text.find("\"\""); at != std::string::npos; at = text.find("\"\"", at + 1)) {
      text.erase(at, 1);
    }
  }
  return text;
}

/// The names by index, if every line is like "3 cat", "3: cat" or "3,cat" with an index of its own. Else nothing.
std::map<std::size_t, std::string> split_indices(const std::vector<std::string>& lines) {
  constexpr auto kMarks = std::to_array<std::string_view>({":", ",", ";", ")", ". ", " - ", " : ", " ", "\t"});
  std::map<std::size_t, std::string> names;
  for (const std::string& line : lines) {
    std::size_t index = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), index);
    const std::string_view name(end, line.data() + line.size());
    const auto* mark = std::ranges::find_if(kMarks, [&](std::string_view each) { return name.starts_with(each); });
    if (error != std::errc() || mark == kMarks.end() ||
        !names.emplace(index, unquoted(trim(name.substr(mark->size())))).second) {
      return {};
    }
  }
  return names;
}

}  // namespace

Labels::Labels(std::string_view text) {
  // UTF-16 of plain letters is valid UTF-8, but for being half NULs.
  if (text.find('\0') != std::string_view::npos || !transcode(text, "UTF-8", "UCS-4LE")) {
    fail("it is not UTF-8 text; save it with the encoding UTF-8, not as UTF-16 or a Windows code page");
  }
  text.remove_prefix(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines_.emplace_back(trim(text.substr(0, end)));
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  while (!lines_.empty() && lines_.back().empty()) {
    lines_.pop_back();
  }
  if (lines_.empty()) {
    fail("it has no labels");
  }
}

std::vector<std::string> Labels::names(std::size_t classes) const {
  std::vector<std::string> filled = lines_;
  std::erase(filled, "");

  if (const auto indexed = split_indices(filled); !indexed.empty()) {
    const std::size_t first = indexed.begin()->first;
    const std::size_t last = indexed.rbegin()->first;
    const bool has_gaps = last - first + 1 != indexed.size();
    // Indices that skip some of the classes name the rest; a plain count, from 0 or 1, only gives an order.
    const bool names_some = last < classes && (has_gaps || (first > 0 && last + 1 == classes));
    if (names_some || (!has_gaps && first <= 1)) {
      std::vector<std::string> names(names_some ? classes : indexed.size());
      for (const auto& [index, name] : indexed) {
        names[names_some ? index : index - first] = name;
      }
      return names;
    }
  }
  return filled.size() == classes ? filled : lines_;
}

}  // namespace litho::cli
