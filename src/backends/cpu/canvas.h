#pragma once

#include "backends/cpu/row_format.h"
#include "backends/cpu/row_kernel.h"

namespace litho::cpu {

/// A rectangle of one image's output.
struct Patch {
  Size image;
  Size y;
  Size x;
  Size rows;
  Size columns;
};

/// The input under a patch's windows, copied with its padding into the form that microkernels read. There every
/// window has the same offsets, so nothing is copied once for each tap.
class Canvas {
 public:
  /// Along one axis the canvas holds a span of the input. If strides or dilations would leave most of that unread,
  /// it holds instead, for each tap in turn, what that tap reads.
  struct Axis {
    Axis(const ir::Sweep& of, Size most_outputs);

    Size pieces() const { return by_tap ? sweep.taps : 1; }
    Size length(Size outputs) const { return by_tap ? outputs : span(outputs); }
    Size source_step() const { return by_tap ? sweep.stride : 1; }
    Size span(Size outputs) const { return (outputs - 1) * sweep.stride + (sweep.taps - 1) * sweep.dilation + 1; }

    ir::Sweep sweep;
    bool by_tap;
    Size size;
    Size output_step;
    Size tap_step;
  };

  /// It holds `depth` of the input's `channels`.
  Canvas(const Axis& y, const Axis& x, Size depth, Size channels, const RowFormat& format);

  const Axis& y() const { return y_; }
  const Axis& x() const { return x_; }
  Size row_stride() const { return x_.size * depth_; }
  Size bytes() const;

  /// In elements: of a pixel's window, and of a tap within a window.
  Size window_offset(Size row, Size column) const {
    return row * y_.output_step * row_stride() + column * x_.output_step * depth_;
  }
  Size tap_offset(Size row, Size column) const {
    return row * y_.tap_step * row_stride() + column * x_.tap_step * depth_;
  }

  void fill(const Image& input, const Patch& patch, Size first_channel, std::byte* canvas) const;

 private:
  void fill_row(const std::byte* source, const Patch& patch, std::byte* row) const;

  Axis y_;
  Axis x_;
  Size depth_;
  Size channels_;
  RowFormat format_;
};

}  // namespace litho::cpu
