#include "backends/cpu/resize.h"

#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "backends/cpu/work.h"

namespace litho::cpu {
namespace {

/// Where each output position along an axis comes from, with offsets of `stride` for each index.
template <typename Weight>
std::vector<Blend<Weight>> blends_along(const plan::Site& site, int axis, Size stride) {
  const ir::Resize& resize = *site.node->op.as<ir::Resize>();
  const Size input = site.in()[0].shape[axis];
  const Size output = site.out()[0].shape[axis];
  std::vector<Blend<Weight>> blends;
  for (Size position = 0; position < output; ++position) {
    if (resize.method == ir::Resize::Nearest) {
      blends.push_back({resize.nearest(position, input, output) * stride});
    } else if constexpr (std::is_floating_point_v<Weight>) {
      const auto [lower, upper, weight] = resize.blend(position, input, output);
      blends.push_back({lower * stride, upper * stride, weight});
    } else {
      // Past an edge the weight can be anything, and makes no difference to exact arithmetic.
      const auto [lower, upper, weight] = resize.fixed_point_blend(position, input, output);
      blends.push_back({lower * stride, upper * stride, lower == upper ? 0 : static_cast<Weight>(weight)});
    }
  }
  return blends;
}

/// Shares the output's rows among threads. `Rows` makes them, one at a time.
template <typename Rows>
class ResizeKernel final : public plan::Kernel {
 public:
  using Element = typename Rows::Element;
  using Weight = typename Rows::Weight;

  ResizeKernel(const plan::Site& site, plan::Resources& resources)
      : channels_(site.in()[0].shape[3] * static_cast<Size>(dtype_size(site.in()[0].dtype) / sizeof(Element))),
        input_row_size_(site.in()[0].shape[2] * channels_),
        image_size_(site.in()[0].shape[1] * input_row_size_),
        rows_(blends_along<Weight>(site, 1, input_row_size_)),
        columns_(blends_along<Weight>(site, 2, channels_)),
        ranges_(resources.threads, site.in()[0].shape[0] * std::ssize(rows_), static_cast<double>(row_size()) / 2) {
    resources.scratch.reserve_per_thread(Rows::scratch_elements(input_row_size_, row_size()) * sizeof(Weight));
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    ranges_.run(resources.threads, [&](Size begin, Size end, int thread) {
      Rows maker = {
          {columns_.data(), std::ssize(columns_), channels_, input_row_size_, resources.scratch.of_thread(thread)}};
      for (Size row = begin; row < end; ++row) {
        maker.make(in[0].read<Element>() + row / std::ssize(rows_) * image_size_, rows_[row % rows_.size()],
                   out[0].write<Element>() + row * row_size());
      }
    });
  }

 private:
  Size row_size() const { return std::ssize(columns_) * channels_; }

  Size channels_;
  Size input_row_size_;
  Size image_size_;
  std::vector<Blend<Weight>> rows_;
  std::vector<Blend<Weight>> columns_;
  Ranges ranges_;
};

template <typename ElementType, typename WeightType>
struct RowMaker {
  using Element = ElementType;
  using Weight = WeightType;
  static Size scratch_elements(Size /*input_row*/, Size /*output_row*/) { return 0; }

  const Blend<Weight>* columns;
  Size pixels;
  Size channels;
  Size input_row_size;
  std::byte* scratch;
};

struct NearestRows : RowMaker<std::byte, float> {
  const std::byte* last_source = nullptr;

  void make(const std::byte* image, const Blend<float>& row, std::byte* output) {
    if (std::exchange(last_source, image + row.lower) == image + row.lower) {
      std::memcpy(output, output - pixels * channels, pixels * channels);
      return;
    }
    for (Size x = 0; x < pixels; ++x) {
      std::memcpy(output + x * channels, last_source + columns[x].lower, channels);
    }
  }
};

struct UnsignedBilinearRows : RowMaker<std::uint8_t, float> {
  static Size scratch_elements(Size input_row, Size /*output_row*/) { return 2 * input_row + kChannelBlock; }

  void make(const std::uint8_t* image, const Blend<float>& row, std::uint8_t* output) const {
    const Microkernels& micro = microkernels();
    auto* lower = reinterpret_cast<float*>(scratch);
    float* upper = lower + input_row_size;
    micro.scale_u8(image + row.lower, 1 - row.weight, input_row_size, lower);
    micro.scale_u8(image + row.upper, row.weight, input_row_size, upper);
    std::fill_n(upper + input_row_size, kChannelBlock, 0.0F);
    micro.bilinear_u8(lower, upper, columns, pixels, channels, output);
  }
};

/// Stretches an input row once, for all the output rows next to it.
template <typename Element, typename Weight, auto kStretch, auto kBlend>
struct TwoPassRows : RowMaker<Element, Weight> {
  static Size scratch_elements(Size /*input_row*/, Size output_row) { return 2 * output_row; }
  std::array<const Element*, 2> held = {};

  void make(const Element* image, const Blend<Weight>& row, Element* output) {
    const Weight* lower = stretched(image + row.lower, image + row.upper);
    const Weight* upper = stretched(image + row.upper, image + row.lower);
    (microkernels().*kBlend)(lower, upper, row.weight, this->pixels * this->channels, output);
  }

  const Weight* stretched(const Element* source, const Element* keep) {
    const int slot = held[0] == source ? 0 : held[1] == source || held[0] == keep ? 1 : 0;
    Weight* result = reinterpret_cast<Weight*>(this->scratch) + slot * this->pixels * this->channels;
    if (std::exchange(held[slot], source) != source) {
      (microkernels().*kStretch)(source, this->columns, this->pixels, this->channels, result);
    }
    return result;
  }
};

using FloatBilinearRows = TwoPassRows<float, float, &Microkernels::stretch_f32, &Microkernels::blend_f32>;
using SignedBilinearRows = TwoPassRows<std::int8_t, std::int32_t, &Microkernels::stretch_i8, &Microkernels::blend_i8>;

}  // namespace

plan::Lowering lower(const ir::Resize& resize, const plan::Site& site) {
  if (resize.method == ir::Resize::Nearest) {
    return plan::Plan{"resize_nearest", plan::construct<ResizeKernel<NearestRows>>};
  }
  const DType dtype = site.in()[0].dtype;
  const std::string name = fmt::format("resize_bilinear_{}", dtype);
  switch (dtype) {
    case DType::Float32: return plan::Plan{name, plan::construct<ResizeKernel<FloatBilinearRows>>};
    case DType::Int8: return plan::Plan{name, plan::construct<ResizeKernel<SignedBilinearRows>>};
    case DType::UInt8: return plan::Plan{name, plan::construct<ResizeKernel<UnsignedBilinearRows>>};
    default: return plan::Refusal{fmt::format("it does not interpolate {}", dtype)};
  }
}

}  // namespace litho::cpu
