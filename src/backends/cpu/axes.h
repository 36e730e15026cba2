#pragma once

#include <array>

#include "backends/cpu/work.h"
#include "base/shape.h"

namespace litho::cpu {

/// A walk over several tensors at once, with as few axes as their strides allow, but at least two.
template <int kTensors>
struct AxesOf {
  using Offsets = std::array<Size, kTensors>;
  struct Axis {
    Size size = 1;
    Offsets strides = {};
  };

  AxesOf() = default;
  template <typename... Each>
  explicit AxesOf(const Shape& shape, const Each&... strides) {
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
      const Axis next = {shape[axis], {strides[axis]...}};
      if (count > 0 && next.strides == moved({}, axes[count - 1], axes[count - 1].size)) {
        axes[count - 1].size *= next.size;
      } else if (next.size != 1) {
        axes[count++] = next;
      }
    }
    count = std::max(count, 2);
  }

  const Axis& columns() const { return axes[0]; }
  const Axis& rows() const { return axes[1]; }

  /// Cuts the steps from `begin` to `end` of the walk into rectangles, and calls
  /// `body(step, offsets, rows, columns)` for each.
  template <typename Body>
  void for_each_rectangle(Size begin, Size end, const Body& body) const {
    const Size plane_size = rows().size * columns().size;
    if (begin == 0 && end == plane_size) {
      return body(Size{0}, Offsets{}, rows().size, columns().size);
    }
    std::array<Size, kMaxRank + 1> index = {};
    Offsets corner = {};
    const Size first_plane = begin / plane_size;
    for (Size axis = 2, left = first_plane; left > 0; left /= axes[axis++].size) {
      index[axis] = left % axes[axis].size;
      corner = moved(corner, axes[axis], index[axis]);
    }
    for (Size start = first_plane * plane_size; start < end; start += plane_size) {
      if (begin <= start && start + plane_size <= end) {
        body(start, corner, rows().size, columns().size);
      } else {
        const auto visit = [&](Size row, Size column, Size row_count, Size column_count) {
          body(start + row * columns().size + column, moved(moved(corner, rows(), row), columns(), column), row_count,
               column_count);
        };
        cpu::for_each_rectangle(std::max<Size>(begin - start, 0), std::min(end - start, plane_size), columns().size,
                                visit);
      }
      for (int axis = 2; axis < count; ++axis) {
        const bool wraps = ++index[axis] == axes[axis].size;
        corner = moved(corner, axes[axis], wraps ? 1 - axes[axis].size : 1);
        if (!wraps) {
          break;
        }
        index[axis] = 0;
      }
    }
  }

  int count = 0;
  std::array<Axis, kMaxRank + 1> axes;  ///< The innermost first. There is room to add one.

 private:
  static Offsets moved(Offsets offsets, const Axis& along, Size steps) {
    for (int tensor = 0; tensor < kTensors; ++tensor) {
      offsets[tensor] += steps * along.strides[tensor];
    }
    return offsets;
  }
};

using Axes = AxesOf<2>;

}  // namespace litho::cpu
