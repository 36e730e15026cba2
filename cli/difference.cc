#include "difference.h"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace litho::cli {
namespace {

double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) {
    return 0;
  }
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) : HUGE_VAL;
}

void compare_floats(const Array& array, const Array& against, double tolerance, Difference& difference) {
  const std::vector<double> ours = to_reals(array);
  const std::vector<double> theirs = to_reals(against);
  double magnitude = 0;
  for (const double value : theirs) {
    magnitude = std::isfinite(value) ? std::max(magnitude, std::abs(value)) : magnitude;
  }
  const std::size_t last_part = kind_of(array.dtype) == Kind::Complex ? 1 : 0;
  double largest = 0;
  for (std::size_t i = 0; i < ours.size(); i += last_part + 1) {
    const double apart = std::max(distance(ours[i], theirs[i]), distance(ours[i + last_part], theirs[i + last_part]));
    difference.unequal += apart > 0 ? 1 : 0;
    difference.differing += std::isinf(apart) || apart > tolerance * magnitude ? 1 : 0;
    largest = std::max(largest, apart);
  }
  difference.largest = largest;
  difference.relative = largest == 0 ? 0 : largest / magnitude;
}

/// In integers throughout, as a double cannot tell large neighbours apart.
template <typename Wide>
void compare_integers(const Array& array, const Array& against, Difference& difference) {
  const std::vector<Wide> ours = to_integers<Wide>(array);
  const std::vector<Wide> theirs = to_integers<Wide>(against);
  std::uint64_t largest = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const auto [low, high] = std::minmax(ours[i], theirs[i]);
    difference.unequal += low != high ? 1 : 0;
    largest = std::max(largest, static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low));
  }
  difference.largest = static_cast<double>(largest);
}

std::string_view stored_element(const Array& array, std::size_t index) {
  const std::size_t size = dtype_size(array.dtype);
  return array.dtype == DType::String ? array.strings[index] : std::string_view(array.bytes).substr(index * size, size);
}

}  // namespace

Difference compare(const Array& array, const Array& against, double tolerance) {
  Difference difference = {array.dtype, array.shape, against.shape};
  const std::size_t count = element_count(array.shape);
  const Kind kind = kind_of(array.dtype);
  if (array.shape != against.shape) {
    difference.unequal = count;
  } else if (kind == Kind::Float || kind == Kind::Complex) {
    compare_floats(array, against, tolerance, difference);
    return difference;
  } else if (array.dtype == DType::UInt64) {
    compare_integers<std::uint64_t>(array, against, difference);
  } else if (kind == Kind::Integer || kind == Kind::Bool) {
    compare_integers<std::int64_t>(array, against, difference);
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      difference.unequal += stored_element(array, i) != stored_element(against, i) ? 1 : 0;
    }
  }
  difference.differing = difference.unequal;
  return difference;
}

}  // namespace litho::cli
