#include "runtime/typical_uses.h"

#include <algorithm>
#include <ranges>

#include "base/dtype.h"

namespace litho {
namespace {

enum class Role : std::uint8_t {
  Data,      ///< In the type that is being tried.
  Weights,   ///< A constant, in the type that goes with it.
  Bias,      ///< Likewise.
  State,     ///< A variable.
  Integers,  ///< A constant with the given values.
  Fixed,     ///< In a type of its own.
  Omitted,
};

struct Operand {
  Role role = Role::Data;
  Dims shape = {1, 4, 4, 4};
  std::vector<std::int32_t> values;
  DType dtype = DType::Int32;
};

struct Use {
  std::string_view operators;  ///< Parted by spaces. Without any, it is tried on those that no other use names.
  std::vector<Operand> inputs;
  OperatorOptions options;
  std::vector<Operand> outputs = {{}};  ///< Their shapes are inferred.
};

Operand integers(std::vector<std::int32_t> values) { return {Role::Integers, {std::ssize(values)}, std::move(values)}; }

Operand of(DType dtype) { return {.role = Role::Fixed, .dtype = dtype}; }

std::vector<Operand> lstm_inputs(const Dims& input) {
  const Operand matrix = {Role::Weights, {4, 4}};
  const Operand bias = {Role::Bias, {4}};
  const Operand none = {Role::Omitted};
  const Operand state = {Role::State, {1, 4}};
  return {{Role::Data, input},
          matrix,
          matrix,
          matrix,
          matrix,
          matrix,
          matrix,
          matrix,
          matrix,
          none,
          none,
          none,
          bias,
          bias,
          bias,
          bias,
          none,
          none,
          state,
          state};
}

std::vector<Use> make_uses() {
  using enum Role;
  const Operand x;
  const Operand matrix = {Data, {4, 4}};
  const Operand scalar = {Data, {}};
  const Operand square = {Weights, {4, 4}};
  const Operand filter = {Weights, {4, 3, 3, 4}};
  const Operand volume = {Data, {1, 4, 4, 4, 4}};
  const Operand cube = {Weights, {3, 3, 3, 4, 4}};
  const Operand bias = {Bias, {4}};
  const Operand axis = {Integers, {}, {1}};
  const Operand indices = {Fixed, {4}};
  const Operand margins = {Integers, {4, 2}, {0, 0, 1, 1, 1, 1, 0, 0}};
  const Operand no_margins = {Integers, {2, 2}, {0, 0, 0, 0}};
  const Operand origin = integers({0, 1, 1, 0});
  const Operand sizes = integers({1, 2, 2, 4});
  const OperatorOptions activation = {{"fused_activation_function", "TANH"}};
  // clang-format off
  return {
      {"CONV_2D", {x, filter, bias}},
      {"DEPTHWISE_CONV_2D", {x, {Weights, {1, 3, 3, 4}}, bias}},
      {"TRANSPOSE_CONV", {integers({1, 4, 4, 4}), filter, x, bias}},
      {"CONV_3D", {volume, cube, bias}},
      {"CONV_3D_TRANSPOSE", {integers({1, 4, 4, 4, 4}), cube, volume, bias}},
      {"FULLY_CONNECTED", {matrix, square, bias}},
      {"AVERAGE_POOL_2D L2_POOL_2D MAX_POOL_2D", {x}, {{"filter_width", 2}, {"filter_height", 2}}},
      {"RNN", {{Data, {1, 4}}, square, square, bias, {State, {1, 4}}}, activation},
      {"UNIDIRECTIONAL_SEQUENCE_RNN", {{Data, {1, 4, 4}}, square, square, bias, {State, {1, 4}}}, activation},
      {"SVDF", {{Data, {1, 4}}, square, square, bias, {State, {1, 16}}}, {{"rank", 1}}},
      {"LSTM", lstm_inputs({1, 4}), activation},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM", lstm_inputs({1, 4, 4}), activation},
      {"MEAN SUM REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD", {x, integers({1, 2})}},
      {"CUMSUM EXPAND_DIMS", {x, axis}},
      {"REVERSE_V2", {x, integers({1})}},
      {"ARG_MAX ARG_MIN", {x, axis}, {}, {indices}},
      {"TOPK_V2", {x, axis}, {}, {x, indices}},
      {"UNIQUE", {{Data, {4}}}, {}, {x, indices}},
      {"RESHAPE", {x, integers({4, 16})}},
      {"TRANSPOSE", {x, integers({0, 3, 1, 2})}},
      {"TILE", {x, sizes}},
      {"BROADCAST_TO", {x, integers({2, 4, 4, 4})}},
      {"SLICE", {x, origin, sizes}},
      {"STRIDED_SLICE", {x, origin, sizes, integers({1, 1, 1, 1})}},
      {"DYNAMIC_UPDATE_SLICE", {x, {Data, {1, 2, 2, 4}}, origin}},
      {"PAD MIRROR_PAD", {x, margins}},
      {"PADV2", {x, margins, scalar}},
      {"CONCATENATION PACK ADD_N STABLEHLO_CONCATENATE", {x, x}},
      {"UNPACK", {x}},
      {"SPLIT", {axis, x}, {}, {x, x}},
      {"SPLIT_V", {x, integers({1, 3}), axis}, {}, {x, x}},
      {"DEPTH_TO_SPACE SPACE_TO_DEPTH", {x}, {{"block_size", 2}}},
      {"SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND", {{Data, {4, 4, 4, 4}}, integers({2, 2}), no_margins}},
      {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", {x, integers({8, 8})}},
      {"GATHER SEGMENT_SUM", {matrix, indices}},
      {"REVERSE_SEQUENCE", {matrix, indices}, {{"seq_dim", 1}}},
      {"UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_SUM", {matrix, indices, axis}},
      {"GATHER_ND", {matrix, {Fixed, {4, 1}}}},
      {"EMBEDDING_LOOKUP", {indices, matrix}},
      {"SCATTER_ND", {{Fixed, {4, 1}}, matrix, integers({4, 4})}},
      {"SPARSE_TO_DENSE", {indices, integers({8}), {Data, {4}}, scalar}},
      {"ONE_HOT", {indices, axis, scalar, scalar}},
      {"MATRIX_SET_DIAG", {matrix, {Data, {4}}}},
      {"FILL", {sizes, scalar}},
      {"RANGE", {scalar, scalar, scalar}},
      {"RANDOM_UNIFORM RANDOM_STANDARD_NORMAL", {sizes}},
      {"SELECT SELECT_V2 STABLEHLO_SELECT", {of(DType::Bool), x, x}},
      {"QUANTIZE", {of(DType::Float32)}},
      {"DEQUANTIZE", {x}, {}, {of(DType::Float32)}},
      {"CAST STABLEHLO_CONVERT", {x}, {}, {of(DType::UInt32)}},
      {"WHERE", {x}, {}, {of(DType::Int64)}},
      {"SHAPE RANK BUCKETIZE", {x}, {}, {indices}},
      {"FAKE_QUANT", {x}, {{"min", -1.0}, {"max", 1.0}, {"num_bits", 8}}},
      {"CHANNEL_SHUFFLE", {x}, {{"num_groups", 2}, {"axis", 3}}},
      {"BATCH_NORMALIZATION", {x, bias, bias, bias, bias}},
      {"EQUAL NOT_EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL STABLEHLO_COMPARE", {x, x}, {}, {of(DType::Bool)}},
      {"STABLEHLO_CLAMP", {x, x, x}},
      {"", {x}},
      {"", {x, x}},
  };
  // clang-format on
}

bool is_named(const Use& use, std::string_view name) {
  return std::ranges::any_of(std::views::split(use.operators, ' '),
                             [&](const auto& word) { return std::ranges::equal(word, name); });
}

/// Some operators fix the quantisation of their results.
std::vector<Quantization> result_quantizations(DType dtype) {
  switch (dtype) {
    case DType::Int8: return {{{0x1p-7F}, {0}}, {{0x1p-8F}, {-128}}, {{0x1p-4F}, {127}}};
    case DType::UInt8: return {{{0x1p-7F}, {128}}, {{0x1p-8F}, {0}}, {{0x1p-4F}, {255}}};
    case DType::Int16: return {{{0x1p-15F}, {0}}};
    default: return {{}};
  }
}

TensorInfo data_tensor(DType dtype, const Dims& shape) {
  return {.dtype = dtype, .shape = shape, .quantization = result_quantizations(dtype)[0]};
}

TensorInfo to_tensor(const Operand& operand, DType dtype) {
  TensorInfo tensor = data_tensor(dtype, operand.shape);
  switch (operand.role) {
    case Role::Weights: tensor = data_tensor(dtype == DType::Int16 ? DType::Int8 : dtype, operand.shape); break;
    case Role::Bias:
      if (QuantizedTypes::contains(dtype)) {
        tensor.dtype = dtype == DType::Int16 ? DType::Int64 : DType::Int32;
        tensor.quantization = {{tensor.quantization.scales[0] * 0x1p-7F}, {0}};
      }
      break;
    case Role::Integers:
    case Role::Fixed: tensor = data_tensor(operand.dtype, operand.shape); break;
    default: break;
  }
  tensor.data = std::as_bytes(std::span(operand.values));
  tensor.is_constant = operand.role == Role::Weights || operand.role == Role::Bias || operand.role == Role::Integers;
  tensor.is_variable = operand.role == Role::State;
  return tensor;
}

}  // namespace

std::vector<Operator> typical_uses(std::string_view name, bool is_custom, DType dtype) {
  static const std::vector<Use> kUses = make_uses();
  const bool has_own = std::ranges::any_of(kUses, [&](const Use& use) { return is_named(use, name); });
  std::vector<Operator> result;
  for (const Use& use : kUses) {
    if (has_own ? !is_named(use, name) : !use.operators.empty()) {
      continue;
    }
    Operator op = {.name = std::string(name), .options = use.options, .is_custom = is_custom};
    for (const Operand& input : use.inputs) {
      op.inputs.push_back(input.role != Role::Omitted ? std::optional(to_tensor(input, dtype)) : std::nullopt);
    }
    for (const Operand& output : use.outputs) {
      op.outputs.push_back(to_tensor(output, dtype));
    }
    for (const Quantization& quantization : result_quantizations(op.outputs[0].dtype)) {
      op.outputs[0].quantization = quantization;
      result.push_back(op);
    }
  }
  return result;
}

}  // namespace litho
