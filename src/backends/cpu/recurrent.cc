#include "backends/cpu/recurrent.h"

#include <cstring>
#include <map>
#include <numeric>

#include "backends/cpu/matmul.h"
#include "backends/cpu/output_stage.h"
#include "backends/cpu/quantized.h"
#include "backends/cpu/tail.h"
#include "backends/reference/recurrent.h"

namespace litho::cpu {
namespace {

using ir::Lstm;
using ir::Operands;
using ir::Tensor;

/// A product that a cell takes at each step, as the node that it would be on its own.
struct StepProduct {
  StepProduct(plan::Site cell, const ir::MatMul& product, const ir::TensorType& of, const Tensor& weights,
              const Tensor* bias)
      : node{product}, rows{of}, site(std::move(cell)) {
    site.node = &node;
    site.inputs = {&rows, &weights, bias};
    result = {product.infer(site.in())[0]};
    site.outputs = {&result};
    lowering = lower(product, site);
  }
  StepProduct(const StepProduct&) = delete;
  StepProduct& operator=(const StepProduct&) = delete;

  ir::Node node;
  Tensor rows;
  Tensor result;
  plan::Site site;
  plan::Lowering lowering;
  std::unique_ptr<plan::Kernel> kernel;
};

/// By their places in the primitive.
using StepProducts = std::map<int, StepProduct>;

StepProducts products_of(const ir::Rnn& rnn, const plan::Site& site) {
  StepProducts products;
  products.try_emplace(0, site, rnn.product, site.out()[2], site.in()[ir::Rnn::Weights], nullptr);
  return products;
}

StepProducts products_of(const Lstm& lstm, const plan::Site& site) {
  const Operands in = site.in();
  const Tensor& sequence = site.out()[0];
  const ir::TensorType hidden = {sequence.dtype, {lstm.timeline.batch(sequence.shape), sequence.shape.back()}};
  StepProducts products;
  for (int gate = 0; gate < Lstm::kGates; ++gate) {
    if (const Tensor* weights = in.optional(Lstm::kRecurrent + gate); weights != nullptr && weights->rank() == 2) {
      products.try_emplace(gate, site, lstm.products[gate], hidden, *weights, nullptr);
    }
  }
  if (const Tensor* weights = in.optional(Lstm::kProjection)) {
    const ir::TensorType emitted = {lstm.emitted_type(), {hidden.shape[0], weights->shape[1]}};
    products.try_emplace(Lstm::kGates, site, lstm.products[Lstm::kGates], emitted, *weights,
                         in.optional(Lstm::kProjectionBias));
  }
  return products;
}

/// The reference's cell, with faster products and curves.
template <typename Cell>
class CellKernel final : public plan::Kernel, reference::StepMath {
 public:
  CellKernel(const plan::Site& site, plan::Resources& resources)
      : cell_(*site.node->op.as<Cell>()), products_(products_of(cell_, site)) {
    for (auto& [index, product] : products_) {
      product.kernel = std::get<plan::Plan>(product.lowering).build(product.site, resources);
    }
    if constexpr (std::is_same_v<Cell, Lstm>) {
      if (const ir::IntegerLstm* recipe = cell_.integer.get()) {
        for (const ir::GateCurve& curve : {recipe->gate_curve, recipe->candidate_curve, recipe->cell_curve}) {
          known_.try_emplace(curve, sizeof(std::int16_t) << 16);
        }
      }
    }
  }

  void run(Operands in, Operands out, plan::Resources& resources) override {
    resources_ = &resources;
    reference::run_cell(cell_, in, out, *this);
  }

 private:
  void multiply(int index, const ir::MatMul& /*product*/, Operands in, const Tensor& out) override {
    if (out.elements() > 0) {
      products_.at(index).kernel->run(in, Operands(std::array{&out}), *resources_);
    }
  }

  void activate(const ir::Activation& activation, std::span<float> values) override {
    if (activation.function != ir::Activation::Logistic && activation.function != ir::Activation::Tanh) {
      return StepMath::activate(activation, values);
    }
    const auto function = activation.function == ir::Activation::Tanh ? ir::Unary::Tanh : ir::Unary::Logistic;
    microkernels().unary_f32(function)({{values.data(), 0, 1}, {}, values.data(), 0, 1, std::ssize(values)}, 0, {});
  }

  void squash(const ir::GateCurve& curve, std::span<std::int32_t> values) override {
    auto* table = known_.at(curve).template as<std::int16_t>();
    for (std::int32_t& value : values) {
      std::int16_t& entry = table[static_cast<std::uint16_t>(value)];
      if (entry == 0) [[unlikely]] {
        entry = curve(static_cast<std::int16_t>(value));
      }
      value = entry;
    }
  }

  const Cell& cell_;
  StepProducts products_;
  /// Each curve's results so far, and zeros elsewhere. Filling these in advance would take longer than many runs.
  std::map<ir::GateCurve, Buffer> known_;
  plan::Resources* resources_ = nullptr;
};

template <typename Cell>
plan::Lowering lower_cell(const Cell& cell, const plan::Site& site) {
  for (const auto& [index, product] : products_of(cell, site)) {
    if (std::holds_alternative<plan::Refusal>(product.lowering)) {
      return product.lowering;
    }
  }
  return plan::Plan{fmt::format("{}_{}", Cell::kName, site.out()[0].dtype), plan::construct<CellKernel<Cell>>};
}

class FloatWeighingKernel final : public plan::Kernel {
 public:
  explicit FloatWeighingKernel(const plan::Site& site) : tail_(site), range_(tail_.leading_range()) {}

  void run(Operands in, Operands out, plan::Resources& /*resources*/) override {
    const Size depth = in[1].shape.back();
    const Size channels = out[0].shape.back();
    const Size count = out[0].elements();
    const Tensor* bias = in.optional(2);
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

  void run(Operands in, Operands out, plan::Resources& resources) override {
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
  void centre(const Tensor& tensor, Size item, std::int32_t zero_point, std::int16_t* output) const {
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

plan::Lowering lower(const ir::Rnn& rnn, const plan::Site& site) { return lower_cell(rnn, site); }
plan::Lowering lower(const Lstm& lstm, const plan::Site& site) { return lower_cell(lstm, site); }

bool weighs_runs(const plan::Site& site) {
  const Tensor& input = site.in()[0];
  const Tensor& weights = site.in()[1];
  const auto is_one_pixel = [](const Tensor& x) { return element_count(x.shape.slice(1, x.rank() - 1)) == 1; };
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
