#pragma once

#include "litho/session.h"

namespace litho::cli {

/// The most GMAC/s that the `cpu` backend reaches here, on a matrix product that stays in the cache.
struct Peak {
  double floats = 0;
  double integers = 0;
};

/// Takes a few hundredths of a second. `threads` is as in `SessionOptions`.
Peak measure_peak(int threads);

}  // namespace litho::cli
