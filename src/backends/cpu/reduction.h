#pragma once

#include <optional>

#include "backends/cpu/microkernels.h"
#include "plan/backend.h"

namespace litho::cpu {

/// A tensor as [outer, terms, inner], of which the terms are reduced.
struct Reduction {
  Size outer = 1;
  Size terms = 1;
  Size inner = 1;

  /// Of an `ir::Reduce` or an `ir::ArgExtreme`. Nothing unless its axes are constant, and neighbours but for those of
  /// size 1.
  static std::optional<Reduction> of(const plan::Site& site) {
    if (!site.in()[1].has_data()) {
      return std::nullopt;
    }
    const Shape& shape = site.in()[0].shape;
    const ir::Reduce::Axes reduced = site.node->op.is<ir::Reduce>()
                                         ? ir::Reduce::axes(site.in())
                                         : ir::Reduce::Axes().set(ir::ArgExtreme::axis(site.in()));
    Reduction layout;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (reduced[axis] && shape[axis] != 1 && layout.inner != 1) {
        return std::nullopt;
      }
      (reduced[axis] ? layout.terms : layout.terms == 1 ? layout.outer : layout.inner) *= shape[axis];
    }
    return layout;
  }
};

}  // namespace litho::cpu
