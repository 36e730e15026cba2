#include "backends/reference/signal.h"

#include <cmath>
#include <numbers>
#include <utility>

#include "base/complex.h"

namespace litho::reference {

using ir::Operands;

namespace {

using Spectrum = std::span<Complex128>;

/// Makes element k of a line of n the point that is k/n of a turn clockwise from 1.
Spectrum fill_with_roots_of_unity(Spectrum line) {
  for (std::size_t k = 0; k < line.size(); ++k) {
    line[k] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(line.size()));
  }
  return line;
}

/// Stockham's algorithm, which takes one pass between the two lines for each prime factor of their length.
/// Gives the one that ends up with the transform of `from`. The number of roots is a multiple of the length.
Spectrum transform(Spectrum from, Spectrum to, Spectrum roots) {
  const std::size_t length = from.size();
  std::size_t radix = 2;
  // `from` holds `done` interleaved sequences, and each pass cuts each of them into `radix` shorter ones.
  for (std::size_t done = 1; done < length; done *= radix) {
    while (length / done % radix != 0) {
      ++radix;
    }
    const std::size_t gap = length / radix;
    const std::size_t root_step = roots.size() / length;
    for (std::size_t group = 0; group < gap; group += done) {
      for (std::size_t k = 0; k < done; ++k) {
        const Complex128* terms = &from[group + k];
        Complex128* sums = &to[group * radix + k];
        if (radix == 2) {
          sums[0] = terms[0] + terms[gap];
          sums[done] = (terms[0] - terms[gap]) * roots[group * root_step];
          continue;
        }
        for (std::size_t bin = 0; bin < radix; ++bin) {
          Complex128 sum = 0;
          for (std::size_t term = 0; term < radix; ++term) {
            sum += terms[term * gap] * roots[term * bin % radix * gap * root_step];
          }
          sums[bin * done] = sum * roots[bin * group * root_step];
        }
      }
    }
    std::swap(from, to);
  }
  return from;
}

/// Transforms planes of one size, in double.
class PlaneTransform {
 public:
  PlaneTransform(ir::RealFft::Plane plane, Complex128* workspace) : plane_(plane) {
    const auto take = [&](std::int64_t count) { return Spectrum(std::exchange(workspace, workspace + count), count); };
    spectrum_ = take(plane.height * plane.bins());
    column_roots_ = fill_with_roots_of_unity(take(plane.height));
    row_roots_ = fill_with_roots_of_unity(take(plane.width));
    line_ = take(plane.longest());
    spare_ = take(plane.longest());
  }

  /// The samples form a plane of the size `given`.
  Spectrum operator()(const float* samples, ir::RealFft::Plane given) const {
    const std::int64_t bins = plane_.bins();
    std::ranges::fill(spectrum_, 0);
    for (std::int64_t row = 0; row < std::min(given.height, plane_.height); ++row) {
      transform_row(std::span(samples + row * given.width, given.width), spectrum_.subspan(row * bins, bins));
    }
    for (std::int64_t bin = 0; bin < bins && plane_.height > 1; ++bin) {
      for (std::int64_t row = 0; row < plane_.height; ++row) {
        line_[row] = spectrum_[row * bins + bin];
      }
      const Spectrum column = transform(line_.first(plane_.height), spare_.first(plane_.height), column_roots_);
      for (std::int64_t row = 0; row < plane_.height; ++row) {
        spectrum_[row * bins + bin] = column[row];
      }
    }
    return spectrum_;
  }

 private:
  /// An even number of samples is taken in pairs, as half as many complex numbers.
  void transform_row(std::span<const float> samples, Spectrum bins) const {
    const auto sample = [&](std::size_t i) { return i < samples.size() ? double{samples[i]} : 0.0; };
    const bool paired = plane_.width % 2 == 0;
    const std::size_t length = paired ? plane_.width / 2 : plane_.width;
    for (std::size_t i = 0; i < length; ++i) {
      line_[i] = paired ? Complex128(sample(2 * i), sample(2 * i + 1)) : sample(i);
    }
    const Spectrum result = transform(line_.first(length), spare_.first(length), row_roots_);
    if (!paired) {
      std::ranges::copy(result.first(bins.size()), bins.begin());
      return;
    }
    for (std::size_t k = 0; k <= length; ++k) {
      const Complex128 both = result[k == length ? 0 : k];
      const Complex128 mirrored = std::conj(result[k == 0 ? 0 : length - k]);
      const Complex128 of_even_samples = (both + mirrored) * 0.5;
      const Complex128 of_odd_samples = (both - mirrored) * Complex128(0, -0.5);
      bins[k] = of_even_samples + of_odd_samples * row_roots_[k];
    }
  }

  ir::RealFft::Plane plane_;
  Spectrum spectrum_;
  Spectrum column_roots_;
  Spectrum row_roots_;
  Spectrum line_;
  Spectrum spare_;
};

/// The mel scale, but for a constant factor.
double pitch(double hertz) { return std::log1p(hertz / 700); }

}  // namespace

void evaluate(const ir::ComplexPart& complex_part, Operands in, Operands out) {
  ComplexTypes::visit(in[0].dtype, [&]<typename Complex>() {
    using Real = typename Complex::value_type;
    std::ranges::transform(std::span(in[0].read<Complex>(), in[0].elements()), out[0].write<Real>(), [&](Complex z) {
      switch (complex_part.part) {
        case ir::ComplexPart::Real: return z.real();
        case ir::ComplexPart::Imaginary: return z.imag();
        case ir::ComplexPart::Magnitude: return std::abs(z);
      }
      LITHO_UNREACHABLE();
    });
  });
}

void evaluate(const ir::RealFft& fft, Operands in, Operands out) {
  const ir::RealFft::Plane given = fft.plane(in[0].shape);
  const PlaneTransform transform_plane(fft.plane(in[1].integers()), out[1].write<Complex128>());
  const std::int64_t planes = element_count(in[0].shape.slice(0, in[0].rank() - fft.axes));
  auto* next = out[0].write<Complex64>();
  for (std::int64_t plane = 0; plane < planes; ++plane) {
    for (const Complex128 bin : transform_plane(in[0].read<float>() + plane * given.height * given.width, given)) {
      *next++ = Complex64(bin);
    }
  }
}

void evaluate(const ir::MelWeights& mel_weights, Operands in, Operands out) {
  const auto& [bands, lowest_hertz, highest_hertz] = mel_weights;
  const auto bins = static_cast<double>(out[0].shape[0]);
  const std::int64_t rate = in[1].integer(0);
  const double bin_hertz = 0.5 * static_cast<double>(rate) / (bins - 1);
  require(rate > 0 && highest_hertz / bin_hertz < bins, "a sample rate of {} Hz is too low for bands up to {} Hz", rate,
          highest_hertz);
  const double band_pitch = (pitch(highest_hertz) - pitch(lowest_hertz)) / static_cast<double>(bands + 1);

  auto* weights = out[0].write<float>();
  std::fill_n(weights, out[0].elements(), 0.0F);
  // As in the standard, the bin nearest to the lowest frequency is left out.
  const auto first = static_cast<std::int64_t>(1.5 + lowest_hertz / bin_hertz);
  const auto last = static_cast<std::int64_t>(highest_hertz / bin_hertz);
  for (std::int64_t bin = first; bin <= last; ++bin) {
    // Band i has its peak at place i + 1, and its feet at the peaks beside it.
    const double place = (pitch(static_cast<double>(bin) * bin_hertz) - pitch(lowest_hertz)) / band_pitch;
    for (std::int64_t band = 0; band < bands; ++band) {
      weights[bin * bands + band] =
          static_cast<float>(std::max(0.0, 1 - std::abs(place - static_cast<double>(band + 1))));
    }
  }
}

}  // namespace litho::reference
