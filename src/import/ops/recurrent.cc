/// Recurrent cells. lstm.cc has the inside of an LSTM.

#include "import/ops/recurrent.h"

#include <utility>

#include "import/compose.h"
#include "import/quantized.h"
#include "import/table.h"

namespace litho::importer {
namespace {

using ir::Activation;

ValueId optional_real_input(const OpReader& op, int position) {
  return op.has_input(position) ? op.real_input(position) : ValueId::None;
}

Pass single_step(const OpReader& op, const Builder& b) {
  ir::expect_rank(b[op.input(0)], 2, "input");
  return {};
}

Pass forward_pass(const OpReader& op, const Builder& b) {
  ir::expect_rank(b[op.input(0)], 3, "input");
  return {{op.options().flag("time_major")}};
}

/// An auxiliary input that has weights feeds both directions. One that has none is the backward direction's input.
std::array<Pass, 2> both_passes(const OpReader& op, const Builder& b, int auxiliary_input, int auxiliary_weights) {
  Pass forward = forward_pass(op, b);
  Pass backward = {{forward.timeline.time_major, true}};
  if (op.has_input(auxiliary_weights)) {
    forward.auxiliary_input = backward.auxiliary_input = auxiliary_input;
  } else if (op.has_input(auxiliary_input)) {
    backward.input = auxiliary_input;
  }
  if (op.has_input(auxiliary_input)) {
    const Shape& main = b[op.input(0)].shape;
    const Shape& auxiliary = b[op.input(auxiliary_input)].shape;
    require(compatible(auxiliary, {main[0], main[1], kUnknown}),
            "the input has shape {} and the auxiliary input {}: only their last sizes may differ", main, auxiliary);
  }
  return {forward, backward};
}

void set_both_outputs(OpReader& op, Builder& b, ValueId forward, ValueId backward) {
  if (op.options().flag("merge_outputs")) {
    op.set_output(b.add(ir::Concat{-1}, {forward, backward}));
  } else {
    op.set_outputs(std::array{forward, backward});
  }
}

/// From `first` on, the inputs are the weights, the recurrent weights, the bias and the state.
ValueId add_rnn(OpReader& op, Builder& b, const Pass& pass, int first = 1, int auxiliary_weights = kNoInput) {
  const ValueId drive = add_float_drive(op, b, pass, first, auxiliary_weights, first + 2);
  const std::vector<ValueId> results = b.add_multiple(ir::Rnn{pass.timeline, read_activation(op)},
                                                      {drive, op.real_input(first + 1), op.input(first + 3)});
  op.update_input(first + 3, results[1]);
  return results[0];
}

void rnn(OpReader& op, Builder& b) { op.set_output(add_rnn(op, b, single_step(op, b))); }

void sequence_rnn(OpReader& op, Builder& b) { op.set_output(add_rnn(op, b, forward_pass(op, b))); }

void bidirectional_rnn(OpReader& op, Builder& b) {
  const std::array<Pass, 2> passes = both_passes(op, b, 9, 10);
  const ValueId forward = add_rnn(op, b, passes[0], 1, 10);
  set_both_outputs(op, b, forward, add_rnn(op, b, passes[1], 5, 11));
}

void lstm(OpReader& op, Builder& b) {
  switch (const std::int64_t kernel = op.options().integer("kernel_type")) {
    case 0: return op.set_output(add_lstm(op, b, single_step(op, b), {}));
    case 1: return basic_lstm(op, b);
    default: refuse("it has no kernel but FULL and BASIC, and the file asks for number {}", kernel);
  }
}

void sequence_lstm(OpReader& op, Builder& b) { op.set_output(add_lstm(op, b, forward_pass(op, b), {})); }

void bidirectional_lstm(OpReader& op, Builder& b) {
  TypeSet<float>::expect(b[op.widened_input(0)].dtype);
  const std::array<Pass, 2> passes = both_passes(op, b, 39, 41);
  const ValueId forward = add_lstm(op, b, passes[0], {1, 35, kNoInput, 40});
  set_both_outputs(op, b, forward, add_lstm(op, b, passes[1], {18, 37, kNoInput, 44}));
}

ValueId add_activation(Builder& b, const Activation& activation, ValueId x) {
  switch (activation.function) {
    case Activation::Clamped: return b.add(activation.clamp, {x});
    case Activation::Logistic: return b.add(ir::Unary{ir::Unary::Logistic}, {x});
    case Activation::Tanh: return b.add(ir::Unary{ir::Unary::Tanh}, {x});
    case Activation::IsNegative:
      return b.add(ir::Convert{DType::Float32}, {b.add(ir::Compare{ir::Compare::Less}, {x, b.scalar(0.0F)})});
  }
  LITHO_UNREACHABLE();
}

/// Each filter remembers its last few features. A unit weighs the memories of `rank` filters, which is a
/// convolution with a group for each unit.
class Svdf {
 public:
  Svdf(OpReader& op, Builder& b)
      : op_(op), b_(b), quantized_(op.is_quantized(Input)), micro_(op.rounding() == Rounding::Micro) {}

  void add() {
    ir::expect_rank(b_[op_.input(Input)], 2, "input");
    ir::expect_rank(b_[op_.input(FeatureWeights)], 2, "matrix of feature weights");
    ir::expect_rank(b_[op_.input(TimeWeights)], 2, "matrix of time weights");
    const Shape& time = b_[op_.input(TimeWeights)].shape;
    if (!is_known(time)) {
      refuse("it does not take time weights whose shape depends on data");
    }
    const std::int64_t filters = time[0];
    const std::int64_t memory = time[1];
    const std::int64_t rank = op_.options().integer("rank");
    require(filters > 0 && memory > 0, "the time weights have shape {}, and must not be empty", time);
    require(rank > 0 && filters % rank == 0, "its rank is {}, and must divide its {} filters", rank, filters);
    ir::same_size(b_[op_.input(FeatureWeights)].shape[0], filters, "numbers of feature and of time filters");
    const ValueId state = op_.input(State);
    const Shape needed = {b_[op_.input(Input)].shape[0], filters * memory};
    require(compatible(b_[state].shape, needed), "the state has shape {}, and the input needs {}", b_[state].shape,
            needed);

    const ValueId older =
        b_.add(ir::Slice{}, {reshape(state, {-1, filters, memory}), b_.integers({0, 0, 1}), b_.integers({-1, -1, -1})});
    const ValueId memories = b_.add(ir::Concat{2}, {older, reshape(add_features(), {-1, filters, 1})});
    op_.update_input(State, reshape(memories, {-1, filters * memory}));

    ir::Conv conv = {{.axes = {{}, {}}}};
    if (quantized_) {
      // Neither standard applies the activation to integers.
      conv.integer = cell_product(op_, state_affine(), TimeWeights, op_.output_affine(), micro_);
    }
    const ValueId sums = b_.add(conv, {reshape(memories, {-1, 1, 1, filters * memory}),
                                       reshape(operand(TimeWeights), {filters / rank, 1, 1, rank * memory}),
                                       op_.has_input(Bias) ? operand(Bias) : ValueId::None});
    op_.set_output(reshape(quantized_ ? sums : add_activation(b_, read_activation(op_), sums), {-1, filters / rank}));
  }

 private:
  enum Position : std::uint8_t { Input, FeatureWeights, TimeWeights, Bias, State };

  ValueId operand(int position) const { return quantized_ ? op_.input(position) : op_.real_input(position); }
  ValueId reshape(ValueId x, const Shape& shape) const { return reshaped(b_, x, shape); }

  /// A 16-bit state starts at 0, whatever the file says of its zero point.
  Affine state_affine() const {
    const Affine state = op_.input_affine(State);
    return {state.dtype, state.scale, state.dtype == DType::Int16 ? 0 : state.zero_point};
  }

  ValueId add_features() const {
    if (!quantized_) {
      return add_float_drive(op_, b_, {}, FeatureWeights, kNoInput, kNoInput);
    }
    // TFLite Micro saturates a feature before it adds the zero point, and lets that sum wrap.
    Affine state = state_affine();
    const std::int32_t late_zero_point = micro_ ? std::exchange(state.zero_point, 0) : 0;
    const ir::MatMul product = {false, true, cell_product(op_, op_.input_affine(Input), FeatureWeights, state, micro_)};
    const ValueId features = b_.add(product, {op_.input(Input), op_.input(FeatureWeights), ValueId::None});
    return late_zero_point == 0
               ? features
               : b_.add(ir::Binary{ir::Binary::Add}, {features, b_.filled({state.dtype}, late_zero_point)});
  }

  OpReader& op_;
  Builder& b_;
  bool quantized_;
  bool micro_;
};

void svdf(OpReader& op, Builder& b) { Svdf(op, b).add(); }

}  // namespace

Activation read_activation(const OpReader& op) {
  switch (const std::int64_t code = op.options().integer("fused_activation_function")) {
    case 4: return {Activation::Tanh};
    case 5: return {Activation::IsNegative};
    default:
      if (code < 0 || code > 5) {
        refuse("it knows no activation with number {}", code);
      }
      return {Activation::Clamped, fused_activation(op)};
  }
}

ValueId add_float_drive(const OpReader& op, Builder& b, const Pass& pass, int weights, int auxiliary_weights,
                        int bias) {
  const auto product = [&](int input_at, int weights_at, int bias_at) {
    ir::expect_rank(b[op.input(weights_at)], 2, "matrix of weights");
    return b.add(ir::MatMul{false, true},
                 {op.widened_input(input_at), op.real_input(weights_at), optional_real_input(op, bias_at)});
  };
  const ValueId drive = product(pass.input, weights, bias);
  if (pass.auxiliary_input == kNoInput) {
    return drive;
  }
  const ValueId auxiliary = product(pass.auxiliary_input, auxiliary_weights, kNoInput);
  ir::same_size(b[drive].shape.back(), b[auxiliary].shape.back(), "rows of the weights and of the auxiliary weights");
  return b.add(ir::Binary{ir::Binary::Add}, {drive, auxiliary});
}

ir::IntegerProduct cell_product(const OpReader& op, const Affine& input, int weights, const Affine& output,
                                bool ratio_in_double) {
  const Quantization& quantization = op.input_quantization(weights);
  if (std::ranges::count(quantization.zero_points, 0) != std::ssize(quantization.zero_points)) {
    refuse("it takes weights with a zero point of 0, and those of input {} have another", weights);
  }
  ir::IntegerProduct product = {.input_zero_point = input.zero_point,
                                .output = output.dtype,
                                .zero_point = output.zero_point,
                                .range = range_of(output.dtype)};
  for (const float scale : quantization.scales) {
    product.scales.push_back(ratio_in_double ? double{scale} * input.scale / output.scale
                                             : scale * input.scale / output.scale);
    product.multipliers.push_back(Multiplier::from_real(product.scales.back()));
  }
  return product;
}

Family recurrent_operators() {
  return {
      {"BIDIRECTIONAL_SEQUENCE_LSTM", bidirectional_lstm},
      {"BIDIRECTIONAL_SEQUENCE_RNN", bidirectional_rnn},
      {"LSTM", lstm},
      {"RNN", rnn},
      {"SVDF", svdf},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM", sequence_lstm},
      {"UNIDIRECTIONAL_SEQUENCE_RNN", sequence_rnn},
  };
}

}  // namespace litho::importer
