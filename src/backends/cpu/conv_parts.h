/// A convolution, plain or transposed, as matrix products whose rows are windows of its input.
#pragma once

#include <vector>

#include "backends/cpu/microkernels.h"
#include "plan/backend.h"

namespace litho::cpu {

/// One axis of a part: a plain sweep that uses some of the filter's taps and makes some of the output's positions.
struct Lattice {
  ir::Sweep sweep;
  Size first_output = 0;
  Size output_step = 1;
  Size first_tap = 0;
  Size tap_step = 1;
};

/// What one product computes: a group of a convolution, or a phase of a transposed one.
struct ConvPart {
  Lattice y;
  Lattice x;
  Size first_input_channel = 0;
  Size first_output_channel = 0;
  Size output_channels = 0;
  /// With too few channels to fill a vector, each row of the product makes this many neighbouring pixels.
  /// Then `x` sweeps the window that covers all of theirs.
  Size pixels = 1;
  Size pixel_tap_step = 0;  ///< In the filter, from the tap that one pixel uses at some place to the next one's.
};

std::vector<ConvPart> parts_of(const plan::Site& site);

/// Whether a part's weights are other than a run of the filter as it is stored.
bool rearranges_filter(const plan::Site& site, const ConvPart& part);

/// Writes a part's weights as [column][tap row][tap column][channel].
void rearrange_filter(const ConvPart& part, const ir::Tensor& filter, std::int32_t zero_point, std::byte* weights);

}  // namespace litho::cpu
