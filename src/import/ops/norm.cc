/// Normalisations, and the rounding of floats to a quantised grid.

#include "import/quantized.h"
#include "import/stablehlo.h"
#include "import/table.h"

namespace litho::importer {
namespace {

using ir::Binary;
using ir::Unary;

void l2_normalization(OpReader& op, Builder& b) {
  constexpr float kLeastLength = 1e-6F;
  ValueId result = ValueId::None;
  if (op.is_quantized(0)) {
    const Affine in = op.input_affine(0);
    result = b.add(ir::ByteL2Norm{in.zero_point}, {op.input(0)});
    result = add_output_scale(op, b, result, {in.dtype, 1.0F / 128, range_of(in.dtype).min + 128});
  } else {
    const ValueId x = op.widened_input(0);
    TypeSet<float>::expect(b[x].dtype);
    const ValueId squares = b.add(Unary{Unary::Square}, {x});
    const ValueId sum = b.add(ir::Reduce{.function = ir::Reduce::Sum, .keep_dims = true}, {squares, b.integers({-1})});
    const ValueId length = b.add(ir::Clamp{.min = kLeastLength}, {b.add(Unary{Unary::Sqrt}, {sum})});
    result = b.add(Binary{Binary::Div}, {x, length});
  }
  op.set_output(op.options().flag("fused_activation_function") ? add_fused_activation(op, b, result) : result);
}

void local_response_normalization(OpReader& op, Builder& b) {
  const tflite::Options& options = op.options();
  const ir::LocalResponseNorm norm = {options.integer("radius"), options.real("bias"), options.real("alpha"),
                                      options.real("beta")};
  op.set_output(b.add(norm, {op.widened_input(0)}));
}

/// These operators have no schema in the file to give an option a default.
void expect_options(const OpReader& op, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    require(op.options().has(name), "its option {} is missing", name);
  }
}

/// gain / sqrt(variance + epsilon)
ValueId normalizing_factor(const OpReader& op, Builder& b, ValueId gain, ValueId variance) {
  const float epsilon = op.options().real("epsilon");
  require(epsilon >= 0, "epsilon is {}, and must not be negative", epsilon);
  const ValueId deviation = b.add(Unary{Unary::Sqrt}, {b.add(Binary{Binary::Add}, {variance, b.scalar(epsilon)})});
  return b.add(Binary{Binary::Div}, {gain, deviation});
}

/// (input, mean, variance, beta, gamma), the last four for each channel. As in Arm NN, it is computed in float32.
void batch_normalization(OpReader& op, Builder& b) {
  expect_options(op, {"epsilon"});
  const ValueId x = op.real_input(0);
  TypeSet<float>::expect(b[x].dtype);
  require(b[x].rank() > 0, "its input is a scalar, and must have an axis of channels");
  const auto parameter = [&](int position, std::string_view name) {
    const ValueId value = op.real_input(position);
    TypeSet<float>::expect(b[value].dtype, "parameters");
    require(compatible(b[value].shape, {b[x].shape.back()}), "its {} has shape {}, and must be [{}], for each channel",
            name, b[value].shape, b[x].shape.back());
    return value;
  };
  const ValueId mean = parameter(1, "mean");
  const ValueId variance = parameter(2, "variance");
  const ValueId beta = parameter(3, "beta");
  const ValueId factor = normalizing_factor(op, b, parameter(4, "gamma"), variance);
  const ValueId offset = b.add(Binary{Binary::Sub}, {beta, b.add(Binary{Binary::Mul}, {factor, mean})});
  set_real_output(op, b, b.add(Binary{Binary::Add}, {b.add(Binary{Binary::Mul}, {x, factor}), offset}));
}

/// Over all axes but the batch, which is first, and the channels, which are last.
void instance_normalization(OpReader& op, Builder& b) {
  expect_options(op, {"gamma", "beta", "epsilon"});
  const ValueId x = op.widened_input(0);
  TypeSet<float>::expect(b[x].dtype);
  require(b[x].rank() >= 3, "its input has shape {}, and must have axes between the batch and the channels",
          b[x].shape);
  PerAxis spatial;
  for (int axis = 1; axis < b[x].rank() - 1; ++axis) {
    spatial.push_back(axis);
  }
  const auto mean = [&](ValueId values) {
    return b.add(ir::Reduce{.function = ir::Reduce::Mean, .keep_dims = true}, {values, b.integers(spatial)});
  };
  const ValueId centred = b.add(Binary{Binary::Sub}, {x, mean(x)});
  const ValueId variance = mean(b.add(Unary{Unary::Square}, {centred}));
  const ValueId factor = normalizing_factor(op, b, b.scalar(op.options().real("gamma")), variance);
  const ValueId scaled = b.add(Binary{Binary::Mul}, {centred, factor});
  op.set_output(b.add(Binary{Binary::Add}, {scaled, b.scalar(op.options().real("beta"))}));
}

/// Rounds to the nearest of evenly spaced levels, which span the range once it is moved to have a level at zero.
void fake_quant(OpReader& op, Builder& b) {
  const std::int64_t bits = op.options().integer("num_bits");
  const float min = op.options().real("min");
  const float max = op.options().real("max");
  require(bits >= 2 && bits <= 16, "num_bits is {}, and must be from 2 to 16", bits);
  const float first = op.options().flag("narrow_range") ? 1 : 0;
  const auto last = static_cast<float>((1 << bits) - 1);
  const float step = (max - min) / (last - first);
  require(std::isnormal(step) && step > 0, "the range from {} to {} must be finite and not empty", min, max);
  const float zero = std::round(std::clamp(first - min / step, first, last));
  const float lowest = (first - zero) * step;

  ValueId x = b.add(ir::Clamp{lowest, (last - zero) * step}, {op.widened_input(0)});
  x = b.add(Binary{Binary::Mul}, {b.add(Binary{Binary::Sub}, {x, b.scalar(lowest)}), b.scalar(1 / step)});
  const ValueId level = b.add(ir::Quantize{{.scales = {1}, .zero_points = {-32768}}, DType::Int16}, {x});
  x = b.add(ir::Dequantize{{.scales = {step}, .zero_points = {-32768}}}, {level});
  op.set_output(b.add(Binary{Binary::Add}, {x, b.scalar(lowest)}));
}

}  // namespace

Family norm_operators() {
  return {
      {.name = "BATCH_NORMALIZATION", .parse = batch_normalization, .is_custom = true},
      {"FAKE_QUANT", fake_quant},
      {.name = "INSTANCE_NORMALIZATION", .parse = instance_normalization, .is_custom = true},
      {"L2_NORMALIZATION", l2_normalization},
      {"LOCAL_RESPONSE_NORMALIZATION", local_response_normalization},
  };
}

}  // namespace litho::importer
