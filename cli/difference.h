/// How far two runs' values of one tensor are apart.
#pragma once

#include <cstddef>
#include <optional>

#include "array.h"

namespace litho::cli {

struct Difference {
  DType dtype = DType::Float32;
  Dims shape;
  Dims against_shape;
  std::size_t unequal = 0;    ///< Elements that are not the same. All, if the shapes are not.
  std::size_t differing = 0;  ///< Those of them that no tolerance excuses.
  /// Between stored numbers, so in steps for a quantised tensor. Infinite if a NaN or an infinity is on one side alone.
  std::optional<double> largest;
  std::optional<double> relative;  ///< For floats, `largest` over the largest finite magnitude in `against`.

  bool differs() const { return differing > 0 || shape != against_shape; }
};

/// Floats may be apart by `tolerance` times the largest finite magnitude in `against`. All else must be equal.
Difference compare(const Array& array, const Array& against, double tolerance);

}  // namespace litho::cli
