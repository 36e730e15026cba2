#include "base/suggest.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace litho {
namespace {

/// Without its case and separators, so that "Conv2d" is "CONV_2D".
std::string simplified(std::string_view name) {
  std::string result;
  for (const char letter : name) {
    if (letter != '_' && letter != '-' && letter != ' ') {
      result += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
  }
  return result;
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that make one text the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  std::vector<std::size_t> before_last = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view name, const std::vector<std::string_view>& known) {
  constexpr std::size_t kLettersPerMistake = 3;
  const std::string wanted = simplified(name);
  const std::size_t allowed = wanted.size() / kLettersPerMistake;
  std::string_view best;
  std::size_t least = allowed + 2;
  for (const std::string_view candidate : known) {
    const std::string simple = simplified(candidate);
    if (wanted.size() > 2 * simple.size()) {
      continue;
    }
    // A part of a name, as "activation" is of "fused_activation_function", comes after any misspelling.
    const std::size_t edits = edit_distance(wanted, simple);
    const bool is_part = allowed > 0 && simple.find(wanted) != std::string::npos;
    const std::size_t cost = edits <= allowed ? edits : allowed + (is_part ? 1 : 2);
    if (cost < least) {
      least = cost;
      best = candidate;
    }
  }
  return best.empty() ? "" : fmt::format("; did you mean {}?", quote(best));
}

}  // namespace litho
