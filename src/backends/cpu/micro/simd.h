/// Vectors for the instruction set being compiled, and the loads and loops that are built on them.
#pragma once

#include LITHO_ISA_HEADER

namespace litho::cpu::LITHO_ISA {

/// The lanes of a vector that a loop is at: all of them, or at its end the first few.
template <bool kAll>
struct Lanes {
  Size first;
  Size count;

  template <typename Vector, typename Element>
  LITHO_INLINE Vector read(const Element* row) const {
    return kAll ? load<Vector>(row + first) : load_few<Vector>(row + first, count);
  }

  template <typename Vector, typename Element>
  LITHO_INLINE void write(Element* row, Vector vector) const {
    if constexpr (kAll) {
      store(row + first, vector);
    } else {
      store_first(row + first, vector, count);
    }
  }
};

/// Calls `body(lanes)` for each `kStep` of `count` elements.
template <Size kStep, typename Body>
LITHO_INLINE void for_each_vector(Size count, const Body& body) {
  Size first = 0;
  for (; first + kStep <= count; first += kStep) {
    body(Lanes<true>{first, kStep});
  }
  if (first < count) {
    body(Lanes<false>{first, count - first});
  }
}

/// Cuts `count` things into the fewest groups of at most `kGroup`, as evenly as can be, and calls
/// `body.template operator()<N>(first)` for each. Knowing its size N, the compiler keeps a group's sums in registers.
template <int kGroup, typename Body>
LITHO_INLINE void for_each_group(Size count, const Body& body, Size first = 0, Size groups = -1) {
  groups = groups < 0 ? (count + kGroup - 1) / kGroup : groups;
  for (; count - first > (kGroup - 1) * groups; first += kGroup, --groups) {
    body.template operator()<kGroup>(first);
  }
  if constexpr (kGroup > 1) {
    if (first < count) {
      for_each_group<kGroup - 1>(count, body, first, groups);
    }
  }
}

/// NaN stays NaN.
LITHO_INLINE F32 clamp(F32 x, float lowest, float highest) {
  return min(splat<F32>(highest), max(splat<F32>(lowest), x));
}

/// Bytes less their zero point.
LITHO_INLINE I16 centre(U8 bytes, ByteInput how) { return widen(U8(bytes ^ how.flip)) - how.zero_point; }

template <typename Vector>
LITHO_INLINE auto sum_of_lanes(Vector x) {
  auto sum = x[0];
  for (int lane = 1; lane < kLanes; ++lane) {
    sum += x[lane];
  }
  return sum;
}

}  // namespace litho::cpu::LITHO_ISA
