#include "backends/cpu/weighing.h"

#include <cstring>
#include <numeric>

#include "backends/cpu/output_stage.h"
#include "backends/cpu/quantized.h"
#include "backends/cpu/tail.h"

namespace litho::cpu {
namespace {

class FloatWeighingKernel final : public plan::Kernel {
 public:
  explicit FloatWeighingKernel(const plan::Site& site) : tail_(site), range_(tail_.leading_range()) {}

  void run(ir::Operands in, ir::Operands out, plan::Resources& /*resources*/) override {
    const Size depth = in[1].shape.back();
    const Size channels = out[0].shape.back();
    const Size count = out[0].elements();
    const ir::Tensor* bias = in.optional(2);
    for (Size start = 0; start < count; start += channels) {
      for (Size channel = 0; channel < channels; ++channel) {
        const float* run = in[0].read<float>() + (start + channel) * depth;
        const float sum = std::transform_reduce(run, run + depth, in[1].read<float>() + channel * depth,
                                                bias != nullptr ? bias->read<float>()[channel] : 0.0F);
        out[0].write<float>()[start + channel] = std::clamp(sum, range_.min, range_.max);
      }
    }
    tail_.apply(in, out[0], 0, count);
  }

 private:
  Tail tail_;
  FloatRange range_;
};

class IntegerWeighingKernel final : public plan::Kernel {
 public:
  IntegerWeighingKernel(const plan::Site& site, plan::Resources& resources)
      : integer_(*integer_recipe(site)),
        depth_(site.in()[1].shape.back()),
        channels_(site.out()[0].shape.back()),
        padded_(round_up(channels_ * depth_ + kChannelBlock, kChannelBlock)),
        output_stage_(site, {0, channels_}, {}, resources),
        tail_(site) {
    resources.scratch.reserve_per_thread(2 * padded_ * sizeof(std::int16_t) +
                                         (round_up(channels_, kChannelBlock) + 1) * sizeof(std::int32_t));
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    auto* weights = reinterpret_cast<std::int16_t*>(resources.scratch.of_thread(0));
    std::int16_t* runs = weights + padded_;
    auto* sums = reinterpret_cast<std::int32_t*>(runs + padded_);
    const Size items = out[0].shape[0];
    output_stage_.refresh(in);
    centre(in[1], 0, integer_.weight_zero_point, weights);
    for (Size item = 0; item < items; ++item) {
      centre(in[0], item, integer_.input_zero_point, runs);
      std::memcpy(sums, output_stage_.bias(0), channels_ * sizeof(std::int32_t));
      microkernels().weigh_runs(runs, weights, depth_, channels_, sums);
      output_stage_.finish({sums, 0, 1, 0, channels_, out[0].data + item * channels_ * output_stage_.result_size(), 0});
    }
    tail_.apply(in, out[0], 0, items * channels_);
  }

 private:
  void centre(const ir::Tensor& tensor, Size item, std::int32_t zero_point, std::int16_t* output) const {
    const Size count = channels_ * depth_;
    if (tensor.dtype == DType::Int16) {
      std::copy_n(tensor.read<std::int16_t>() + item * count, count, output);
    } else {
      microkernels().widen(tensor.read<std::uint8_t>() + item * count, 0, output, 0, 1, count,
                           byte_input(tensor.dtype, zero_point));
    }
  }

  const ir::IntegerProduct& integer_;
  Size depth_;
  Size channels_;
  Size padded_;
  OutputStage output_stage_;
  Tail tail_;
};

}  // namespace

bool weighs_runs(const plan::Site& site) {
  const ir::Tensor& input = site.in()[0];
  const ir::Tensor& weights = site.in()[1];
  const auto is_one_pixel = [](const ir::Tensor& x) { return element_count(x.shape.slice(1, x.rank() - 1)) == 1; };
  const auto is_unpadded = [](const ir::Window::Axis& axis) { return axis.pad_before == 0 && axis.pad_after == 0; };
  const ir::IntegerProduct* integer = integer_recipe(site);
  if (integer != nullptr &&
      (integer->wide_sums ||
       (input.dtype == DType::Int16 && (integer->input_zero_point != 0 || integer->weight_zero_point != 0)))) {
    return false;
  }
  return site.is_static && input.dtype == weights.dtype && is_one_pixel(input) && is_one_pixel(weights) &&
         std::ranges::all_of(site.node->op.as<ir::Conv>()->window.axes, is_unpadded) &&
         weights.elements() == input.shape.back();
}

plan::Plan plan_weighing(const plan::Site& site) {
  return {fmt::format("weigh_runs_{}", site.in()[0].dtype), integer_recipe(site) != nullptr
                                                                ? plan::construct<IntegerWeighingKernel>
                                                                : plan::construct<FloatWeighingKernel>};
}

}  // namespace litho::cpu
