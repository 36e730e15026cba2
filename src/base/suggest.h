/// Help for a misspelt name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace litho {

/// The end of a message about an unknown name, as in: `; did you mean "CONV_2D"?`. Empty if none of `known` is close.
std::string did_you_mean(std::string_view name, const std::vector<std::string_view>& known);

/// The same, for any range of strings.
template <typename Names>
std::string did_you_mean(std::string_view name, const Names& known) {
  return did_you_mean(name, std::vector<std::string_view>(known.begin(), known.end()));
}

}  // namespace litho
