/// Attention, with one query in each column of a panel.
///
/// Keys and values are then read where they lie, whatever their strides, and the softmax runs down the lanes. Keys come
/// in chunks. When a chunk raises a query's largest score, what has been summed so far shrinks to match.
#pragma once

#include "backends/cpu/micro/norm.h"
#include "backends/cpu/micro/pack.h"

namespace litho::cpu::LITHO_ISA {

/// To a panel whose columns are the first rows of `from`.
inline void pack_rows(const Rectangle& from, Size rows, Size columns, float* panel) {
  const auto* data = static_cast<const float*>(from.data);
  if (from.stride == 0) {
    for (Size i = 0; i < 2 * columns; ++i) {
      store(panel + i * kLanes, splat<F32>(data[i / 2 * from.step]));
    }
  } else if (from.step == 1 || from.stride == 1) {
    pack_f32({data, from.step, from.stride, columns, rows}, panel);
  } else {
    for (Size i = 0; i < columns * kWide; ++i) {
      panel[i] = i % kWide < rows ? data[i % kWide * from.stride + i / kWide * from.step] : 0;
    }
  }
}

LITHO_INLINE Rectangle corner(const Rectangle& matrix, Size row, Size column) {
  return {static_cast<const float*>(matrix.data) + row * matrix.stride + column * matrix.step, matrix.stride,
          matrix.step};
}

/// A matrix times a panel. Each vector of sums goes to `finish(row, half, sums)`.
template <typename Finish>
LITHO_INLINE void multiply_panel(const Rectangle matrix, Size rows, Size depth, const float* panel,
                                 const Finish& finish) {
  for_each_group<kTileRows>(rows, [&]<int kRows>(Size first_row) __attribute__((always_inline)) {
    F32 sums[kRows][2] = {};
    const auto* column = static_cast<const float*>(matrix.data) + first_row * matrix.stride;
    const float* packed = panel;
    Size offset = 0;
    do {
      const F32 weights[] = {load<F32>(packed), load<F32>(packed + kLanes)};
      LITHO_UNROLL for (int r = 0; r < kRows; ++r) {
        const F32 input = splat<F32>((column + r * matrix.stride)[offset]);
        sums[r][0] = multiply_add(input, weights[0], sums[r][0]);
        sums[r][1] = multiply_add(input, weights[1], sums[r][1]);
      }
      offset += matrix.step;
    } while ((packed += kWide) != panel + depth * kWide);
    LITHO_UNROLL for (int r = 0; r < kRows; ++r) {
      finish(first_row + r, 0, sums[r][0]);
      finish(first_row + r, 1, sums[r][1]);
    }
  });
}

/// One panel of queries, and what they have gathered so far. It lies in scratch memory.
class QueryPanel {
 public:
  LITHO_INLINE QueryPanel(const AttentionArgs& args, Size first)
      : args_(args),
        first_(first),
        count_(min(kWide, args.queries - first)),
        scores_(args.scratch),
        largest_(scores_ + kAttendedKeys * kWide + first * (2 + args.depth + args.width)),
        totals_(largest_ + kWide),
        queries_(totals_ + kWide),
        sums_(queries_ + args.depth * kWide) {}

  void start() const {
    pack_rows(corner(args_.query, first_, 0), count_, args_.depth, queries_);
    for (Size i = 0; i < args_.depth * kWide; i += kLanes) {
      store(queries_ + i, load<F32>(queries_ + i) * args_.scale);
    }
    for (Size half = 0; half < kWide; half += kLanes) {
      store(largest_ + half, splat<F32>(-kLargestFloat));
      store(totals_ + half, F32{});
    }
    __builtin_memset(sums_, 0, args_.width * kWide * sizeof(float));
  }

  __attribute__((noinline)) void score(Size first_key, Size keys) const {
    const bool masked = args_.mask.data != nullptr;
    if (masked) {
      pack_rows(corner(args_.mask, first_, first_key), count_, keys, scores_);
    }
    multiply_panel(corner(args_.key, first_key, 0), keys, args_.depth, queries_,
                   [masked, scores = scores_](Size key, Size half, F32 sums) __attribute__((always_inline)) {
                     float* score = scores + key * kWide + half * kLanes;
                     store(score, masked ? clamp(sums + load<F32>(score), -kLargestFloat, kLargestFloat) : sums);
                   });
  }

  __attribute__((noinline)) void gather(Size first_key, Size keys) const {
    float* const scores = scores_;
    F32 largest[] = {load<F32>(largest_), load<F32>(largest_ + kLanes)};
    for (Size key = 0; key < keys; ++key) {
      largest[0] = max(load<F32>(scores + key * kWide), largest[0]);
      largest[1] = max(load<F32>(scores + key * kWide + kLanes), largest[1]);
    }
    F32 shrink[2];
    LITHO_UNROLL for (Size half = 0; half < 2; ++half) {
      F32 total = {};
      for (Size key = 0; key < keys; ++key) {
        float* score = scores + key * kWide + half * kLanes;
        const F32 weight = small_exp(load<F32>(score) - largest[half]);
        store(score, weight);
        total += weight;
      }
      shrink[half] = small_exp(load<F32>(largest_ + half * kLanes) - largest[half]);
      store(largest_ + half * kLanes, largest[half]);
      store(totals_ + half * kLanes, multiply_add(load<F32>(totals_ + half * kLanes), shrink[half], total));
    }
    const Rectangle values = corner(args_.value, first_key, 0);
    multiply_panel({values.data, values.step, values.stride}, args_.width, keys, scores,
                   [&shrink, all = sums_](Size column, Size half, F32 sums) __attribute__((always_inline)) {
                     float* sum = all + column * kWide + half * kLanes;
                     store(sum, multiply_add(load<F32>(sum), shrink[half], sums));
                   });
  }

  void finish() const {
    const F32 inverses[] = {1 / load<F32>(totals_), 1 / load<F32>(totals_ + kLanes)};
    for (Size i = 0; i < 2 * args_.width; ++i) {
      store(sums_ + i * kLanes, load<F32>(sums_ + i * kLanes) * inverses[i % 2]);
    }
    float* const result = args_.result + first_ * args_.result_stride;
    if (args_.result_step == 1) {
      return transpose_32(sums_, kWide, result, args_.result_stride, args_.width, count_);
    }
    for (Size column = 0; column < args_.width; ++column) {
      for (Size query = 0; query < count_; ++query) {
        result[query * args_.result_stride + column * args_.result_step] = sums_[column * kWide + query];
      }
    }
  }

 private:
  const AttentionArgs& args_;
  Size first_;
  Size count_;
  float* scores_;  ///< Of one chunk. All panels share them.
  float* largest_;
  float* totals_;
  float* queries_;
  float* sums_;
};

inline void attend(const AttentionArgs& args) {
  const Size chunks = (args.keys + kAttendedKeys - 1) / kAttendedKeys;
  for (Size chunk = 0; chunk < chunks; ++chunk) {
    const Size first_key = args.keys * chunk / chunks;
    const Size keys = args.keys * (chunk + 1) / chunks - first_key;
    for (Size first = 0; first < args.queries; first += kWide) {
      const QueryPanel panel(args, first);
      if (chunk == 0) {
        panel.start();
      }
      panel.score(first_key, keys);
      panel.gather(first_key, keys);
      if (chunk + 1 == chunks) {
        panel.finish();
      }
    }
  }
}

}  // namespace litho::cpu::LITHO_ISA
