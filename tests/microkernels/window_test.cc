/// Depthwise convolutions, Winograd's transforms, pools and resizes.
#include <numeric>

#include "support.h"

namespace litho::cpu {
namespace {

/// A row of depthwise windows, over an image that has just their pixels.
template <typename Element>
struct Windows {
  explicit Windows(Size panel)
      : rows(draw(1, 5)),
        columns(draw_from<Size>({1, 2, 3, 3, 4, 5, 5})),
        step(draw(1, 3)),
        count(draw(1, 9)),
        pitch((count - 1) * step + columns),
        first(draw(0, 1) * panel),
        channels(draw_size(panel / 2, 4)),
        whole(padded(channels, panel)),
        image(extent(rows * pitch, first + channels, first + whole)) {
    for (Size pixel = 0; pixel < rows * pitch; ++pixel) {
      list.push_back(&image[pixel * (first + channels)]);
    }
  }

  Size taps() const { return rows * columns; }
  Element at(Size window, Size tap, Size channel) const {
    return static_cast<const Element*>(list[tap / columns * pitch + window * step + tap % columns])[first + channel];
  }
  DepthwiseArgs args(const void* weights, const void* bias, void* output, Size stride) const {
    return {list.data(), pitch, step, rows, columns, count, first, channels, weights, bias, output, stride};
  }

  Size rows;
  Size columns;
  Size step;
  Size count;
  Size pitch;
  Size first;
  Size channels;
  Size whole;
  Array<Element> image;
  std::vector<const void*> list;
};

TEST_P(Microkernel, ConvolvesFloatsDepthwise) {
  FOR_EXAMPLES(100) {
    const Windows<float> w(panel);
    const Array<float> weights(w.whole * w.taps());
    const Array<float> bias(w.whole);
    Output<float> output(extent(w.count, w.channels + 1, w.channels));
    micro.depthwise_f32(w.args(weights.data(), bias.data(), output.data(), w.channels + 1), {-1, 2});
    for (Size window = 0; window < w.count; ++window) {
      for (Size c = 0; c < w.channels; ++c) {
        double sum = bias[c];
        for (Size tap = 0; tap < w.taps(); ++tap) {
          sum += w.at(window, tap, c) * weights[(c / panel * w.taps() + tap) * panel + c % panel];
        }
        output.expect(window * (w.channels + 1) + c, std::clamp(sum, -1.0, 2.0));
      }
    }
    EXPECT_TRUE(output.is_right(1e-5));
  }
}

template <typename Element>
void check_depthwise(const Microkernels& micro, void (*convolve)(const DepthwiseArgs&)) {
  const Size panel = micro.panel_columns;
  const Windows<Element> w(panel);
  const std::int16_t zero_point = sizeof(Element) == 1 ? Array<Element>(1)[0] : 0;
  const Size pairs = depthwise_pairs(w.rows, w.columns);
  const Array<std::int16_t> weights(w.whole * w.taps(), -255, 255);
  const Array<std::int16_t> packed(w.whole * pairs * 2);
  const Array<std::int32_t> bias(w.whole);
  Output<std::int32_t> output(w.count * w.whole);
  for (Size c = 0; c < w.channels; c += panel) {
    micro.pack_depthwise(&weights[c * w.taps()], w.rows, w.columns, zero_point, &packed[c * pairs * 2]);
  }
  convolve(w.args(packed.data(), bias.data(), output.data(), w.whole));
  for (Size window = 0; window < w.count; ++window) {
    for (Size c = 0; c < w.channels; ++c) {
      std::int64_t sum = bias[c];
      for (Size tap = 0; tap < w.taps(); ++tap) {
        sum += (w.at(window, tap, c) - zero_point) * weights[(c / panel * w.taps() + tap) * panel + c % panel];
      }
      output.expect(window * w.whole + c, static_cast<std::int32_t>(sum));
    }
    output.ignore(window * w.whole + w.channels, (window + 1) * w.whole);
  }
  EXPECT_TRUE(output.is_right());
}

TEST_P(Microkernel, ConvolvesIntegersDepthwise) {
  FOR_EXAMPLES(60) {
    check_depthwise<std::int8_t>(micro, micro.depthwise_i8);
    check_depthwise<std::uint8_t>(micro, micro.depthwise_u8);
    check_depthwise<std::int16_t>(micro, micro.depthwise_i16);
  }
}

/// With a product between them, channel by channel, the transforms make a convolution.
template <typename Element, typename Sum>
void check_winograd(const WinogradTransforms& transforms, Size tile, Size channels, Element most_input,
                    Element most_weight) {
  const Size side = tile + 2;
  const Size points = side * side * channels;
  const Size tiles = draw(1, 3);
  const Size width = tiles * tile;
  const Array<Element> image(side * (width + 2) * channels, -most_input, most_input);
  const Array<Element> filter(9 * channels, -most_weight, most_weight);
  const Array<Sum> bias(channels, -most_input, most_input);
  const Array<Element> weights(points);
  const Array<Element> inputs(tiles * points);
  const Array<Sum> products(tiles * points);
  Output<Sum> output(tile * width * channels);
  transforms.weights({filter.data(), 0, 3 * channels, channels}, {weights.data(), 0, side * channels, channels},
                     channels);
  transforms.input({image.data(), tile * channels, (width + 2) * channels, channels},
                   {inputs.data(), points, side * channels, channels}, tiles, channels);
  for (Size i = 0; i < products.size(); ++i) {
    products[i] = inputs[i] * weights[i % points];
  }
  transforms.output({products.data(), points, side * channels, channels},
                    {output.data(), tile * channels, width * channels, channels}, tiles, channels, bias.data());
  for (Size i = 0; i < output.size(); ++i) {
    const Size c = i % channels;
    double sum = bias[c];
    for (Size tap = 0; tap < 9; ++tap) {
      const Size pixel = (i / channels / width + tap / 3) * (width + 2) + i / channels % width + tap % 3;
      sum += image[pixel * channels + c] * filter[tap * channels + c];
    }
    output.expect(i, sum);
  }
  EXPECT_TRUE(output.is_right(std::is_integral_v<Sum> ? 0 : 2e-5));
}

TEST_P(Microkernel, TransformsForWinograd) {
  FOR_EXAMPLES(12) {
    const int n = example % 2;
    check_winograd<float, float>(micro.winograd_f32[n], 2 + 2 * n, draw(1, 2) * lanes, 1, 1);
    check_winograd<std::int16_t, std::int32_t>(micro.winograd_i16[n], 2 + 2 * n, draw(1, 2) * panel, 255,
                                               n == 0 ? 255 : 227);
  }
}

/// `reduce` gives the result for the elements under a window.
template <typename T>
void check_pool(Size step, const auto& pool, const auto& reduce) {
  const Size taps = draw(0, 5) == 1 ? draw(60, 130) : draw(1, 9);
  const Size pixels = draw(1, 3);
  const Size channels = draw_size(step, 2);
  const Array<T> image((taps + 2 * (pixels - 1)) * channels);
  Output<T> output(pixels * channels);
  std::vector<const void*> list;
  for (Size tap = 0; tap < taps; ++tap) {
    list.push_back(&image[tap * channels]);
  }
  pool(WindowArgs{list.data(), taps, 2 * channels, pixels, channels, output.data()});
  for (Size i = 0; i < output.size(); ++i) {
    std::vector<double> window;
    for (Size tap = 0; tap < taps; ++tap) {
      window.push_back(image[(i / channels * 2 + tap) * channels + i % channels]);
    }
    output.expect(i, reduce(window));
  }
  EXPECT_TRUE(output.is_right(std::is_integral_v<T> ? 0 : 1e-6));
}

double largest(const std::vector<double>& window) { return *std::max_element(window.begin(), window.end()); }

double mean_power(const std::vector<double>& window, int power) {
  double sum = 0;
  for (const double x : window) {
    sum += power == 1 ? x : x * x;
  }
  return sum / static_cast<double>(window.size());
}

template <typename T>
void check_byte_pools(const Microkernels& micro, DType dtype) {
  const ByteInput how = byte_input(dtype, 0);
  check_pool<T>(micro.panel_columns, [&](const WindowArgs& args) { micro.max_pool_8(args, how); }, largest);
  check_pool<T>(
      micro.panel_columns, [&](const WindowArgs& args) { micro.average_pool_8(args, how); },
      [](const auto& window) { return std::round(mean_power(window, 1)); });
}

TEST_P(Microkernel, Pools) {
  FOR_EXAMPLES(30) {
    check_pool<float>(lanes, micro.max_pool_f32, largest);
    check_pool<float>(lanes, micro.average_pool_f32, [](const auto& window) { return mean_power(window, 1); });
    check_pool<float>(lanes, micro.root_mean_square_pool_f32,
                      [](const auto& window) { return std::sqrt(mean_power(window, 2)); });
    const auto arg_max = [&](const WindowArgs& args) {
      std::vector<float> numbers(args.tap_count);
      std::iota(numbers.begin(), numbers.end(), 0.0F);
      micro.arg_max_pool_f32(args, numbers.data());
    };
    check_pool<float>(lanes, arg_max, [](const auto& window) {
      return static_cast<double>(std::max_element(window.begin(), window.end()) - window.begin());
    });
    check_pool<std::int16_t>(panel, micro.max_pool_16, largest);
    check_pool<std::int16_t>(panel, micro.average_pool_16,
                             [](const auto& window) { return std::round(mean_power(window, 1)); });
    check_byte_pools<std::int8_t>(micro, DType::Int8);
    check_byte_pools<std::uint8_t>(micro, DType::UInt8);
  }
}

/// One output row of a resize, from two input rows. Weights are sixteenths of `one`, so that floats are exact.
template <typename T, typename Weight>
struct Resize {
  static constexpr Size kWidth = 4;

  Resize(Size step, Weight unit)
      : one(unit),
        pixels(draw_size(step, 1)),
        channels(draw_size(step, 2)),
        row{0, kWidth * channels, draw_weight()},
        image(2 * kWidth * channels),
        output(pixels * channels) {
    for (Size x = 0; x < pixels; ++x) {
      columns.push_back({draw(0, kWidth - 1) * channels, draw(0, kWidth - 1) * channels, draw_weight()});
    }
  }

  Weight draw_weight() const { return static_cast<Weight>(draw(0, 16)) * one / 16; }

  void run_in_two_passes(const auto& stretch, const auto& blend) {
    const Array<Weight> upper(output.size());
    const Array<Weight> lower(output.size());
    stretch(&image[row.lower], columns.data(), pixels, channels, upper.data());
    stretch(&image[row.upper], columns.data(), pixels, channels, lower.data());
    blend(upper.data(), lower.data(), row.weight, output.size(), output.data());
  }

  void check() {
    for (Size i = 0; i < output.size(); ++i) {
      const Blend<Weight> column = columns[i / channels];
      const auto mix = [&](double a, double b, Weight weight) { return a + (b - a) * weight / one; };
      const auto along = [&](Size y) {
        return mix(image[y + column.lower + i % channels], image[y + column.upper + i % channels], column.weight);
      };
      const double exact = mix(along(row.lower), along(row.upper), row.weight);
      output.expect(i, std::is_integral_v<T> ? std::round(exact) : exact);
    }
    EXPECT_TRUE(output.is_right(std::is_integral_v<T> ? 0 : 1e-6));
  }

  Weight one;
  Size pixels;
  Size channels;
  Blend<Weight> row;
  std::vector<Blend<Weight>> columns;
  Array<T> image;
  Output<T> output;
};

TEST_P(Microkernel, Resizes) {
  FOR_EXAMPLES(30) {
    Resize<float, float> floats(lanes, 1);
    floats.run_in_two_passes(micro.stretch_f32, micro.blend_f32);
    floats.check();
    Resize<std::int8_t, std::int32_t> fixed(panel, 1024);
    fixed.run_in_two_passes(micro.stretch_i8, micro.blend_i8);
    fixed.check();
    Resize<std::uint8_t, float> bytes(panel, 1);
    const Size width = bytes.row.upper;
    const Array<float> scaled(2 * width + kChannelBlock);
    micro.scale_u8(&bytes.image[0], 1 - bytes.row.weight, width, &scaled[0]);
    micro.scale_u8(&bytes.image[width], bytes.row.weight, width, &scaled[width]);
    micro.bilinear_u8(&scaled[0], &scaled[width], bytes.columns.data(), bytes.pixels, bytes.channels,
                      bytes.output.data());
    bytes.check();
  }
}

}  // namespace
}  // namespace litho::cpu
