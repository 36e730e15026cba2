#include "backends/cpu/conv_parts.h"

namespace litho::cpu {
namespace {

/// A transposed convolution's outputs that lie a stride apart use the same taps, in reverse, on neighbouring inputs.
std::vector<Lattice> phases_of(const ir::Sweep& forward) {
  std::vector<Lattice> phases;
  const Size stride = forward.stride;
  for (Size first = 0; first < std::min(stride, forward.input); ++first) {
    const Size lowest_tap = (first + forward.padding) % stride;
    const Size taps = ceil_div(forward.taps - lowest_tap, stride);
    const ir::Sweep sweep = {.input = forward.output,
                             .output = ceil_div(forward.input - first, stride),
                             .taps = taps,
                             .padding = taps - 1 - (first + forward.padding) / stride};
    phases.push_back({sweep, first, stride, lowest_tap + (taps - 1) * stride, -stride});
  }
  return phases;
}

/// The number of pixels at once that wastes least, on empty lanes and on taps that not all of them use.
Size best_pixels(const ir::Sweep& x, Size channels) {
  const Size panel = microkernels().panel_columns;
  const auto cost = [&](Size pixels) {
    const double tile = pixels * channels > panel / 2 ? 1.5 : 1;
    return tile * static_cast<double>(x.taps + (pixels - 1) * x.stride) *
           static_cast<double>(ceil_div(x.output, pixels));
  };
  Size best = 1;
  for (Size pixels = 2; pixels * channels <= panel && x.dilation == 1 && x.stride < x.taps; ++pixels) {
    best = cost(pixels) < cost(best) ? pixels : best;
  }
  return best;
}

/// All the phases along a row as one, if their channels fit in a panel together.
std::optional<Lattice> join_phases(const std::vector<Lattice>& phases, const ir::Sweep& forward, Size channels) {
  if (forward.stride == 1 || forward.stride > std::min(forward.input, forward.taps) ||
      forward.stride * channels > microkernels().panel_columns) {
    return std::nullopt;
  }
  ir::Sweep sweep = phases[0].sweep;
  Size end = sweep.taps - sweep.padding;
  for (const Lattice& phase : phases) {
    sweep.padding = std::max(sweep.padding, phase.sweep.padding);
    end = std::max(end, phase.sweep.taps - phase.sweep.padding);
  }
  sweep.taps = sweep.padding + end;
  return Lattice{sweep, 0, 1, forward.padding + sweep.padding * forward.stride, -forward.stride};
}

}  // namespace

std::vector<ConvPart> parts_of(const plan::Site& site) {
  const Shape& input = site.in()[0].shape;
  const Shape& filter = site.in()[1].shape;
  std::vector<ConvPart> parts;
  if (const auto* transposed = site.node->op.as<ir::ConvTranspose>()) {
    const Shape& output = site.out()[0].shape;
    const ir::Sweep forward = transposed->window.sweep(1, output[2], filter[2]);
    const std::vector<Lattice> columns = phases_of(forward);
    const std::optional<Lattice> joined = join_phases(columns, forward, filter[0]);
    for (const Lattice& y : phases_of(transposed->window.sweep(0, output[1], filter[1]))) {
      if (joined) {
        parts.push_back({y, *joined, 0, 0, filter[0], forward.stride, 1});
        continue;
      }
      for (const Lattice& x : columns) {
        parts.push_back({y, x, 0, 0, filter[0]});
      }
    }
    return parts;
  }
  const ir::Window& window = site.node->op.as<ir::Conv>()->window;
  const ir::Sweep y = window.sweep(0, input[1], filter[1]);
  ir::Sweep x = window.sweep(1, input[2], filter[2]);
  const Size groups = input[3] / filter[3];
  const Size channels = filter[0] / groups;
  const Size pixels = groups == 1 && site.in()[1].has_data() ? best_pixels(x, channels) : 1;
  const Size pixel_tap_step = pixels > 1 ? -x.stride : 0;
  x.taps += (pixels - 1) * x.stride;
  x.stride *= pixels;
  x.output = ceil_div(x.output, pixels);
  for (Size group = 0; group < groups; ++group) {
    parts.push_back({{y}, {x}, group * filter[3], group * channels, channels, pixels, pixel_tap_step});
  }
  return parts;
}

bool rearranges_filter(const plan::Site& site, const ConvPart& part) {
  return site.node->op.is<ir::ConvTranspose>() || part.pixels > 1;
}

void rearrange_filter(const ConvPart& part, const ir::Tensor& filter, std::int32_t zero_point, std::byte* weights) {
  const Shape& shape = filter.shape;
  const Size tap_bytes = shape[3] * static_cast<Size>(dtype_size(filter.dtype));
  for_each_index({part.pixels, part.output_channels, part.y.sweep.taps, part.x.sweep.taps}, [&](const Index& at) {
    const Size row = part.y.first_tap + at[2] * part.y.tap_step;
    const Size column = part.x.first_tap + at[3] * part.x.tap_step + at[0] * part.pixel_tap_step;
    if (column >= 0 && column < shape[2]) {
      weights =
          std::copy_n(filter.data + ((at[1] * shape[1] + row) * shape[2] + column) * tap_bytes, tap_bytes, weights);
    } else {
      weights = std::fill_n(weights, tap_bytes, static_cast<std::byte>(zero_point));
    }
  });
}

}  // namespace litho::cpu
