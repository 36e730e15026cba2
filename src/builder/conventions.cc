#include "builder/conventions.h"

#include <variant>

#include "base/dtype.h"
#include "base/shape.h"
#include "tflite/named_options.h"

namespace litho::builder {
namespace {

using Result = GraphBuilder::Result;

/// How a result follows from the operator's main operand.
enum class Rule : std::uint8_t {
  Computed,        ///< It has that type. If that is quantised, only the caller can know the range.
  Moved,           ///< It has that type and quantisation.
  Probability,     ///< As `Computed`, but the standard fixes its range: from 0 to 1.
  SignedFraction,  ///< From -1 to 1.
  LogProbability,  ///< From -16 to 0.
  Quantized,       ///< It is int8, with a scale that the caller states.
  Typed,           ///< The caller states its type.
  Shaped,          ///< The caller states its type and shape.
};

struct Convention {
  std::vector<std::string_view> operators;
  std::vector<std::variant<Rule, DType>> results = {Rule::Computed};  ///< The last stands for any further ones.
  std::size_t operand = 0;
};

std::vector<Convention> conventions() {
  using enum DType;
  using enum Rule;
  // clang-format off
  return {
      {{"AVERAGE_POOL_2D", "BATCH_TO_SPACE_ND", "BROADCAST_TO", "CHANNEL_SHUFFLE", "CONCATENATION", "DENSIFY",
        "DEPTH_TO_SPACE", "DILATE", "DYNAMIC_UPDATE_SLICE", "EXPAND_DIMS", "GATHER", "GATHER_ND", "MATRIX_DIAG",
        "MATRIX_SET_DIAG", "MAXIMUM", "MAX_POOL_2D", "MINIMUM", "MIRROR_PAD", "PACK", "PAD", "PADV2", "REDUCE_MAX",
        "REDUCE_MIN", "RELU", "RELU6", "RELU_0_TO_1", "RELU_N1_TO_1", "RESHAPE", "RESIZE_BILINEAR",
        "RESIZE_NEAREST_NEIGHBOR", "REVERSE_SEQUENCE", "REVERSE_V2", "SLICE", "SPACE_TO_BATCH_ND", "SPACE_TO_DEPTH",
        "SPLIT_V", "SQUEEZE", "STRIDED_SLICE", "TILE", "TRANSPOSE", "UNPACK", "ZEROS_LIKE"}, {Moved}},
      {{"EMBEDDING_LOOKUP", "FILL", "SCATTER_ND", "SELECT", "SELECT_V2", "SPLIT", "STABLEHLO_SELECT"}, {Moved}, 1},
      {{"HASHTABLE_FIND", "ONE_HOT", "SPARSE_TO_DENSE"}, {Moved}, 2},
      {{"CONV_3D_TRANSPOSE", "TRANSPOSE_CONV"}, {Computed}, 2},
      {{"LOGISTIC", "SOFTMAX"}, {Probability}},
      {{"L2_NORMALIZATION", "TANH"}, {SignedFraction}},
      {{"LOG_SOFTMAX"}, {LogProbability}},
      {{"QUANTIZE"}, {Quantized}},
      {{"BITCAST", "CAST", "STABLEHLO_CONVERT"}, {Typed}},
      {{"READ_VARIABLE", "STABLEHLO_RESHAPE"}, {Shaped}},
      {{"EQUAL", "GREATER", "GREATER_EQUAL", "LESS", "LESS_EQUAL", "NOT_EQUAL", "STABLEHLO_COMPARE"}, {Bool}},
      {{"ARG_MAX", "ARG_MIN", "BUCKETIZE", "LSH_PROJECTION", "RANK", "SHAPE"}, {Int32}},
      {{"HASHTABLE_SIZE", "MULTINOMIAL", "WHERE"}, {Int64}},
      {{"COMPLEX_ABS", "DEQUANTIZE", "EMBEDDING_LOOKUP_SPARSE", "IMAG", "RANDOM_STANDARD_NORMAL", "RANDOM_UNIFORM",
        "REAL"}, {Float32}},
      {{"RFFT2D"}, {Complex64}},
      {{"HASHTABLE", "VAR_HANDLE"}, {Resource}},
      {{"ASSIGN_VARIABLE", "CALL_ONCE", "HASHTABLE_IMPORT"}, {}},
      {{"TOPK_V2", "UNIQUE"}, {Moved, Int32}},
      {{"HASHTABLE_LOOKUP"}, {Moved, UInt8}, 2},
      {{"MaxPoolingWithArgmax2D"}, {Moved, Float32}},
      {{"NON_MAX_SUPPRESSION_V4"}, {Int32, Int32}},
      {{"NON_MAX_SUPPRESSION_V5"}, {Int32, Float32, Int32}},
      {{"STABLEHLO_RNG_BIT_GENERATOR"}, {Moved, Shaped}},
      {{"TFLite_Detection_PostProcess"}, {Float32, Float32, Float32, Float32}},
  };
  // clang-format on
}

const Convention& convention_of(std::string_view op) {
  static const std::vector<Convention> kConventions = conventions();
  static const Convention kUsual;
  const auto found = std::ranges::find_if(
      kConventions, [&](const Convention& row) { return std::ranges::find(row.operators, op) != row.operators.end(); });
  return found != kConventions.end() ? *found : kUsual;
}

const TensorInfo& input(const Operator& op, std::size_t position) {
  require(position < op.inputs.size() && op.inputs[position], "input {} is missing", position);
  return *op.inputs[position];
}

std::int64_t output_count(const Operator& op, const tflite::Options& options) {
  if (op.options.contains("num_splits") || op.name == "SPLIT") {
    require(op.options.contains("num_splits"), "it needs the option num_splits");
    return options.integer("num_splits");
  }
  if (op.name == "SPLIT_V") {
    return element_count(Shape(input(op, 1).shape));
  }
  if (op.name == "UNPACK") {
    const Shape shape(input(op, 0).shape);
    return op.options.contains("num") ? options.integer("num")
                                      : shape[normalize_axis(options.integer("axis"), shape.rank())];
  }
  if (op.name.starts_with("BIDIRECTIONAL_SEQUENCE")) {
    return options.flag("merge_outputs") ? 1 : 2;
  }
  const bool is_basic_lstm = op.name == "LSTM" && options.flag("kernel_type");
  return is_basic_lstm ? 4 : std::ssize(convention_of(op.name).results);
}

/// The type that an option gives the last result.
std::optional<DType> type_option(const Operator& op, const tflite::Options& options) {
  for (const char* name : {"out_data_type", "output_type", "out_type", "idx_out_type"}) {
    if (op.options.contains(name)) {
      const std::int64_t number = options.integer(name);
      require(number >= 0 && number < kDTypeCount, "{} is {}, which is no element type", name, number);
      return static_cast<DType>(number);
    }
  }
  return std::nullopt;
}

Quantization usual_quantization(Rule rule, const Operator& op, const TensorInfo& operand, DType dtype) {
  const auto agrees = [&](const std::optional<TensorInfo>& other) {
    return !other || other->dtype != dtype || other->quantization == operand.quantization;
  };
  if (rule == Rule::Moved) {
    const bool keeps = dtype == operand.dtype && operand.quantization.scales.size() == 1;
    return keeps && std::ranges::all_of(op.inputs, agrees) ? operand.quantization : Quantization{};
  }
  if (!QuantizedTypes::contains(dtype) || rule == Rule::Computed) {
    return {};
  }
  const IntegerRange range = range_of(dtype);
  if (rule == Rule::LogProbability) {
    return {{1.0F / 16}, {range.max}};
  }
  if (dtype == DType::Int16) {
    return {{0x1p-15F}, {0}};
  }
  return rule == Rule::Probability ? Quantization{{1.0F / 256}, {range.min}}
                                   : Quantization{{1.0F / 128}, {range.min + 128}};
}

void apply(Rule rule, const Operator& op, Result& result) {
  if (rule == Rule::Typed || rule == Rule::Shaped) {
    require(result.dtype && (result.shape || rule == Rule::Typed), "state the {} of its result",
            rule == Rule::Typed ? "type" : "type and shape");
    return;
  }
  if (rule == Rule::Quantized) {
    require(!result.quantization.scales.empty(), "state the scale and zero point of its result");
    result.dtype = result.dtype.value_or(DType::Int8);
    return;
  }
  const std::size_t position = convention_of(op.name).operand;
  const bool is_typed = result.dtype.has_value();
  if (is_typed && (position >= op.inputs.size() || !op.inputs[position])) {
    return;
  }
  const TensorInfo& operand = input(op, position);
  result.dtype = result.dtype.value_or(operand.dtype);
  if (result.quantization.scales.empty() && !operand.quantization.scales.empty()) {
    result.quantization = usual_quantization(rule, op, operand, *result.dtype);
    require(is_typed || !result.quantization.scales.empty(),
            "its input {} is quantised, so state the scale and zero point of its result", quote(operand.name));
  }
}

}  // namespace

std::vector<TensorInfo> presume_outputs(const Operator& op, std::span<const Result> stated,
                                        const SubgraphInfo* callee) {
  constexpr std::int64_t kMaxOutputs = 1 << 16;
  const tflite::Options options = tflite::numbered_options(op);
  const std::int64_t count = !stated.empty()     ? std::ssize(stated)
                             : callee != nullptr ? std::ssize(callee->outputs)
                                                 : output_count(op, options);
  const Convention& convention = convention_of(op.name);
  const std::int64_t least = convention.results.empty() || callee != nullptr ? 0 : 1;
  require(count >= least && count <= kMaxOutputs, "it would have {} outputs, and must have from {} to {}", count, least,
          kMaxOutputs);
  require(count == 0 || !convention.results.empty(), "it has no outputs");

  std::vector<TensorInfo> outputs(count);
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    Result result = stated.empty() ? Result{} : stated[position];
    if (!result.dtype && position + 1 == outputs.size()) {
      result.dtype = type_option(op, options);
    }
    const auto& rule = convention.results[std::min(position, convention.results.size() - 1)];
    if (callee != nullptr && position < callee->outputs.size()) {
      const TensorInfo& given = callee->tensors[callee->outputs[position]];
      result.dtype = result.dtype.value_or(given.dtype);
      result.quantization = result.quantization.scales.empty() ? given.quantization : result.quantization;
    } else if (const DType* fixed = std::get_if<DType>(&rule)) {
      result.dtype = result.dtype.value_or(*fixed);
    } else {
      apply(std::get<Rule>(rule), op, result);
    }
    // Scales along an axis are only for an operator that keeps the shape, and need one to be checked against.
    if (!result.shape && result.quantization.scales.size() > 1) {
      result.shape = input(op, 0).shape;
    }
    outputs[position] = {.name = result.name,
                         .dtype = result.dtype.value_or(DType::Float32),
                         .shape = result.shape.value_or(Dims{0}),
                         .quantization = result.quantization};
  }
  return outputs;
}

}  // namespace litho::builder
