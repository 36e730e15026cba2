/// Fourier transforms and magnitudes.
#include <complex>
#include <numbers>

#include "support.h"

namespace litho::cpu {
namespace {

TEST_P(Microkernel, TransformsRows) {
  constexpr Size kLength = 16;
  constexpr Size kBins = kLength / 2 + 1;
  constexpr std::array<std::int32_t, kLength / 2> kOrder = {0, 4, 2, 6, 1, 5, 3, 7};
  const auto root = [](Size k) { return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / kLength); };
  std::vector<double> roots;
  for (Size k = 0; k < kBins; ++k) {
    roots.insert(roots.end(), {root(k).real(), root(k).imag()});
  }
  FOR_EXAMPLES(10) {
    const Size rows = draw_size(lanes / 2, 2);
    const Size samples = draw(1, kLength);
    const Array<float> input(rows * samples);
    const Guarded scratch(kLength * FourierArgs::kScratchPerSample);
    Output<float> output(rows * kBins * 2);
    for (Size bin = 0; bin < rows * kBins; ++bin) {
      std::complex<double> sum;
      for (Size i = 0; i < samples; ++i) {
        sum += double{input[bin / kBins * samples + i]} * root(bin % kBins * i);
      }
      output.expect(2 * bin, sum.real());
      output.expect(2 * bin + 1, sum.imag());
    }
    micro.real_fft(
        {input.data(), samples, samples, rows, kLength, roots.data(), kOrder.data(), scratch.bytes(), output.data()});
    EXPECT_TRUE(output.is_right(1e-6));
  }
}

TEST_P(Microkernel, TakesMagnitudes) {
  FOR_EXAMPLES(10) {
    Output<float> output(draw_size(lanes, 3));
    const Array<float> parts(2 * output.size(), -1e30F, 1e30F);
    parts[0] = draw_from({0.0F, std::numeric_limits<float>::quiet_NaN()});
    parts[1] = draw_from({0.0F, -HUGE_VALF});
    for (Size i = 0; i < output.size(); ++i) {
      output.expect(i, std::hypot(parts[2 * i], parts[2 * i + 1]));
    }
    micro.magnitudes(parts.data(), output.size(), output.data());
    EXPECT_TRUE(output.is_right(1e-6));
  }
}

}  // namespace
}  // namespace litho::cpu
