#include "backends/cpu/extremes.h"

#include <bit>
#include <limits>

#include "backends/cpu/reduction.h"
#include "backends/cpu/work.h"

namespace litho::cpu {
namespace {

using RankedTypes = QuantizedTypes::With<std::int32_t, float>;

/// A loop of a known length is one that compilers vectorise.
constexpr Size kSideBySide = 16;

/// The largest or the smallest of some terms. NaN counts for nothing.
template <typename T, bool kLargest>
struct Extreme {
  static constexpr T kNone = kLargest ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();

  static T better(T leader, T x) { return kLargest ? std::max(leader, x) : std::min(leader, x); }

  template <Size kColumns>
  static std::array<T, kColumns> of_columns(const T* x, Size stride, Size rows) {
    std::array<T, kColumns> leaders = {};
    leaders.fill(kNone);
    for (Size row = 0; row < rows; ++row, x += stride) {
      for (Size i = 0; i < kColumns; ++i) {
        leaders[i] = better(leaders[i], x[i]);
      }
    }
    return leaders;
  }

  static T of_row(const T* x, Size count) {
    const T rest = of_columns<1>(x + count / kSideBySide * kSideBySide, 1, count % kSideBySide)[0];
    return count < kSideBySide
               ? rest
               : better(rest, of_columns<1>(of_columns<kSideBySide>(x, kSideBySide, count / kSideBySide).data(), 1,
                                            kSideBySide)[0]);
  }

  static void reduce(const Reduction& layout, const T* x, Size columns, const ir::Tensor& output, Size position) {
    T* y = output.write<T>() + position;
    Size column = 0;
    for (; column + kSideBySide <= columns; column += kSideBySide) {
      std::ranges::copy(of_columns<kSideBySide>(x + column, layout.inner, layout.terms), y + column);
    }
    for (; column < columns; ++column) {
      y[column] =
          layout.inner == 1 ? of_row(x, layout.terms) : of_columns<1>(x + column, layout.inner, layout.terms)[0];
    }
  }
};

/// The index of the first such term.
template <typename T, bool kLargest>
struct ExtremePosition {
  /// For 16 to 256 bytes. A key has the rank of a byte above its index, so the largest key tells both.
  static Size in_bytes(const T* x, Size count) {
    constexpr int kFlip = (std::is_signed_v<T> ? 0 : 0x80) ^ (kLargest ? 0 : 0xFF);
    std::int16_t best = std::numeric_limits<std::int16_t>::min();
    for (Size next = 0; next < count; next += kSideBySide) {
      const Size first = std::min(next, count - kSideBySide);
      auto lateness = static_cast<std::uint16_t>(0xFF - first);
      for (Size i = 0; i < kSideBySide; ++i, --lateness) {
        best = std::max(best,
                        static_cast<std::int16_t>((static_cast<std::uint8_t>(x[first + i]) ^ kFlip) << 8 | lateness));
      }
    }
    return 0xFF - (best & 0xFF);
  }

  static Size in_line(const T* x, Size stride, Size count) {
    if (sizeof(T) == 1 && stride == 1 && count >= kSideBySide && count <= 256) {
      return in_bytes(x, count);
    }
    T leader = x[0];
    Size best = 0;
    for (Size i = 1; i < count; ++i) {
      const bool leads = ir::ranks_before(x[i * stride], leader, kLargest);
      best = leads ? i : best;
      leader = leads ? x[i * stride] : leader;
    }
    return best;
  }

  static void reduce(const Reduction& layout, const T* x, Size columns, const ir::Tensor& output, Size position) {
    for (Size column = 0; column < columns; ++column) {
      const Size index = in_line(x + column, layout.inner, layout.terms);
      if (output.dtype == DType::Int32) {
        output.write<std::int32_t>()[position + column] = static_cast<std::int32_t>(index);
      } else {
        output.write<std::int64_t>()[position + column] = index;
      }
    }
  }
};

/// `Method::reduce` makes neighbouring results, from the first of their terms.
template <typename T, typename Method>
class ExtremeKernel final : public plan::Kernel {
 public:
  ExtremeKernel(const plan::Site& site, plan::Resources& resources)
      : layout_(Reduction::of(site).value()),
        ranges_(resources.threads, layout_.outer * layout_.inner, static_cast<double>(layout_.terms) / 2) {}

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    const T* x = in[0].read<T>();
    const ir::Tensor& y = out[0];
    ranges_.run(resources.threads, [&](Size begin, Size end, int /*thread*/) {
      for_each_rectangle(begin, end, layout_.inner, [&](Size first, Size column, Size rows, Size columns) {
        for (Size row = first; row < first + rows; ++row) {
          Method::reduce(layout_, x + row * layout_.terms * layout_.inner + column, columns, y,
                         row * layout_.inner + column);
        }
      });
    });
  }

 private:
  Reduction layout_;
  Ranges ranges_;
};

template <template <typename, bool> typename Method>
plan::Lowering lower_by(const plan::Site& site, std::string_view name, bool largest) {
  const DType dtype = site.in()[0].dtype;
  if (!RankedTypes::contains(dtype)) {
    return plan::Refusal{fmt::format("it does not find the extremes of {}", dtype)};
  }
  if (!Reduction::of(site)) {
    return plan::Refusal{"it reduces only constant, neighbouring axes"};
  }
  plan::Plan plan = {fmt::format("{}_{}", name, dtype)};
  RankedTypes::visit(dtype, [&]<typename T>() {
    plan.build = largest ? plan::construct<ExtremeKernel<T, Method<T, true>>>
                         : plan::construct<ExtremeKernel<T, Method<T, false>>>;
  });
  return plan;
}

/// Collects the elements that beat the k-th best so far, and thins them to k whenever there are twice as many.
class TopKKernel final : public plan::Kernel {
 public:
  TopKKernel(const plan::Site& site, plan::Resources& resources)
      : size_(site.in()[0].shape.back()),
        k_(site.out()[0].shape.back()),
        ranges_(resources.threads, site.out()[0].elements() / std::max<Size>(k_, 1),
                static_cast<double>(size_ + 64 * k_)) {
    resources.scratch.reserve_per_thread(2 * k_ * sizeof(Key));
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    ranges_.run(resources.threads, [&](Size begin, Size end, int thread) {
      auto* keys = reinterpret_cast<Key*>(resources.scratch.of_thread(thread));
      for (Size row = begin; row < end; ++row) {
        const float* x = in[0].read<float>() + row * size_;
        rank(x, keys);
        for (Size i = 0; i < k_; ++i) {
          out[0].write<float>()[row * k_ + i] = x[index_in(keys[i])];
          out[1].set_integer(row * k_ + i, index_in(keys[i]));
        }
      }
    });
  }

 private:
  /// The lower a key, the better its element: the value's rank lies above the index.
  using Key = std::uint64_t;

  static Key key_of(float x, Size index) {
    const auto bits = std::bit_cast<std::uint32_t>(x + 0.0F);
    const std::uint32_t rank = std::isnan(x) ? ~0U : x < 0 ? bits : 0x7FFFFFFF - bits;
    return Key{rank} << 32 | static_cast<Key>(index);
  }
  static Size index_in(Key key) { return static_cast<std::uint32_t>(key); }

  void rank(const float* x, Key* keys) const {
    float bar = std::numeric_limits<float>::quiet_NaN();
    Key* next = keys;
    for (Size i = 0; i < size_; ++i) {
      if (x[i] <= bar) {
        continue;
      }
      *next++ = key_of(x[i], i);
      if (next == keys + 2 * k_) {
        std::nth_element(keys, keys + k_ - 1, next);
        next = keys + k_;
        bar = x[index_in(next[-1])];
      }
    }
    std::sort(keys, next);
  }

  Size size_;
  Size k_;
  Ranges ranges_;
};

}  // namespace

plan::Lowering lower_extreme(const plan::Site& site) {
  const ir::Reduce& reduce = *site.node->op.as<ir::Reduce>();
  return lower_by<Extreme>(site, "extreme", reduce.function == ir::Reduce::Max);
}

plan::Lowering lower(const ir::ArgExtreme& extreme, const plan::Site& site) {
  if (extreme.output != DType::Int32 && extreme.output != DType::Int64) {
    return plan::Refusal{fmt::format("it gives no indices of {}", extreme.output)};
  }
  return lower_by<ExtremePosition>(site, "arg_extreme", extreme.largest);
}

plan::Lowering lower(const ir::TopK& /*top_k*/, const plan::Site& site) {
  if (site.in()[0].dtype != DType::Float32) {
    return plan::Refusal{"it ranks only float32"};
  }
  return plan::Plan{"top_k_float32", plan::construct<TopKKernel>};
}

}  // namespace litho::cpu
