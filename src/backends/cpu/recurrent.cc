#include "backends/cpu/recurrent.h"

#include <map>

#include "backends/cpu/matmul.h"
#include "backends/cpu/microkernels.h"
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

}  // namespace

plan::Lowering lower(const ir::Rnn& rnn, const plan::Site& site) { return lower_cell(rnn, site); }
plan::Lowering lower(const Lstm& lstm, const plan::Site& site) { return lower_cell(lstm, site); }

}  // namespace litho::cpu
