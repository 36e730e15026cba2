#include "backends/cpu/signal.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "backends/cpu/work.h"

namespace litho::cpu {
namespace {

/// Bounds each thread's scratch.
constexpr Size kLongestTransform = 1 << 16;
/// The rows that threads take together: a multiple of every set's lanes of doubles.
constexpr Size kRowsTogether = 8;

class FourierKernel final : public plan::Kernel {
 public:
  FourierKernel(const plan::Site& site, plan::Resources& resources)
      : length_(site.in()[1].integers().back()),
        stride_(site.in()[0].shape.back()),
        rows_(site.out()[0].elements() / bins()),
        ranges_(resources.threads, ceil_div(rows_, kRowsTogether), static_cast<double>(8 * kRowsTogether * length_)) {
    for (Size k = 0; k < bins(); ++k) {
      const double angle = -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(length_);
      roots_.insert(roots_.end(), {std::cos(angle), std::sin(angle)});
    }
    order_.resize(length_ / 2);
    for (Size i = 1; i < length_ / 2; ++i) {
      order_[i] = static_cast<std::int32_t>(order_[i / 2] / 2 + i % 2 * length_ / 4);
    }
    resources.scratch.reserve_per_thread(length_ * FourierArgs::kScratchPerSample);
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    ranges_.run(resources.threads, [&](Size begin, Size end, int thread) {
      const Size first = begin * kRowsTogether;
      microkernels().real_fft({in[0].read<float>() + first * stride_, stride_, std::min(stride_, length_),
                               std::min(end * kRowsTogether, rows_) - first, length_, roots_.data(), order_.data(),
                               resources.scratch.of_thread(thread), out[0].write<float>() + first * 2 * bins()});
    });
  }

 private:
  Size bins() const { return length_ / 2 + 1; }

  Size length_;
  Size stride_;
  Size rows_;
  Ranges ranges_;
  std::vector<double> roots_;
  std::vector<std::int32_t> order_;
};

class MagnitudeKernel final : public plan::Kernel {
 public:
  MagnitudeKernel(const plan::Site& site, plan::Resources& resources)
      : ranges_(resources.threads, site.out()[0].elements(), 2) {}

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    ranges_.run(resources.threads, [&](Size begin, Size end, int /*thread*/) {
      microkernels().magnitudes(in[0].read<float>() + 2 * begin, end - begin, out[0].write<float>() + begin);
    });
  }

 private:
  Ranges ranges_;
};

}  // namespace

plan::Lowering lower(const ir::RealFft& fft, const plan::Site& site) {
  if (site.in()[1].has_data()) {
    const auto [height, width] = fft.plane(site.in()[1].integers());
    if (height == 1 && fft.plane(site.in()[0].shape).height == 1 && width >= 2 && width <= kLongestTransform &&
        std::has_single_bit(static_cast<std::size_t>(width))) {
      return plan::Plan{"real_fft", plan::construct<FourierKernel>};
    }
  }
  return plan::Refusal{
      fmt::format("it transforms only rows, at a constant power of two from 2 to {}", kLongestTransform)};
}

plan::Lowering lower(const ir::ComplexPart& complex_part, const plan::Site& site) {
  if (complex_part.part != ir::ComplexPart::Magnitude || site.in()[0].dtype != DType::Complex64) {
    return plan::Refusal{"of the parts of complex numbers it has only the magnitude of complex64"};
  }
  return plan::Plan{"magnitude", plan::construct<MagnitudeKernel>};
}

}  // namespace litho::cpu
