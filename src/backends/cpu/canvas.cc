#include "backends/cpu/canvas.h"

namespace litho::cpu {

Canvas::Axis::Axis(const ir::Sweep& of, Size most_outputs)
    : sweep(of),
      by_tap(span(most_outputs) > most_outputs * of.taps),
      size(pieces() * length(most_outputs)),
      output_step(by_tap ? 1 : of.stride),
      tap_step(by_tap ? most_outputs : of.dilation) {}

Canvas::Canvas(const Axis& y, const Axis& x, Size depth, Size channels, const RowFormat& format)
    : y_(y), x_(x), depth_(depth), channels_(channels), format_(format) {}

Size Canvas::bytes() const {
  return round_up((y_.size * row_stride() + 2 * kChannelBlock) * format_.element_size(), kAlignment);
}

/// It goes from low addresses to high ones, so that what one copy spills, the next covers.
void Canvas::fill(const Image& input, const Patch& patch, Size first_channel, std::byte* canvas) const {
  const Size row_bytes = row_stride() * format_.element_size();
  for (Size piece = 0; piece < y_.pieces(); ++piece) {
    std::byte* row = canvas + piece * y_.tap_step * row_bytes;
    Size y = y_.sweep.source(patch.y, piece);
    for (Size left = y_.length(patch.rows); left > 0; --left, y += y_.source_step(), row += row_bytes) {
      if (y_.sweep.inside(y) && x_.sweep.input > 0) {
        fill_row(input[patch.image * y_.sweep.input + y] + first_channel * format_.input_size(), patch, row);
      } else {
        format_.fill_zeros(row, row_stride());
      }
    }
  }
}

void Canvas::fill_row(const std::byte* source, const Patch& patch, std::byte* row) const {
  const Size pixel_bytes = depth_ * format_.element_size();
  const Size length = x_.length(patch.columns);
  const Size step = x_.source_step();
  for (Size piece = 0; piece < x_.pieces(); ++piece, row += x_.tap_step * pixel_bytes) {
    const Size first = x_.sweep.source(patch.x, piece);
    const auto reaching = [&](Size x) {
      return std::clamp<Size>(step == 1 ? x - first : ceil_div(x - first, step), 0, length);
    };
    const Size begin = reaching(0);
    const Size end = reaching(x_.sweep.input);
    format_.fill_zeros(row, begin * depth_);
    if (begin < end) {
      const bool is_one_run = step == 1 && depth_ == channels_;
      format_.copy(source + (first + begin * step) * channels_ * format_.input_size(), step * channels_,
                   row + begin * pixel_bytes, depth_, is_one_run ? 1 : end - begin,
                   is_one_run ? (end - begin) * depth_ : depth_);
    }
    format_.fill_zeros(row + end * pixel_bytes, (length - end) * depth_);
  }
}

}  // namespace litho::cpu
