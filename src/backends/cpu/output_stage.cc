#include "backends/cpu/output_stage.h"

#include "backends/cpu/quantized.h"

namespace litho::cpu {
namespace {

/// Whether the microkernels give a recipe's bits. Past 16 bits they do only for multipliers below a half.
bool has_microkernel(const ir::IntegerProduct& recipe) {
  if (recipe.wide_sums || recipe.scaling == ir::IntegerProduct::Wide) {
    return false;
  }
  const bool is_exact =
      recipe.scaling == ir::IntegerProduct::Twice && std::ranges::all_of(recipe.multipliers, is_below_half);
  return is_8_bit(recipe.output) || (recipe.zero_point == 0 && (recipe.output == DType::Int16 || is_exact));
}

}  // namespace

const ir::IntegerProduct* integer_recipe(const plan::Site& site) {
  const ir::Op& op = site.node->op;
  const std::optional<ir::IntegerProduct>& integer = op.is<ir::Conv>()     ? op.as<ir::Conv>()->integer
                                                     : op.is<ir::MatMul>() ? op.as<ir::MatMul>()->integer
                                                                           : op.as<ir::ConvTranspose>()->integer;
  return integer ? &*integer : nullptr;
}

OutputStage::OutputStage(const plan::Site& site, Channels channels, FloatRange range, plan::Resources& resources)
    : integer_(integer_recipe(site)),
      channels_(channels),
      range_(range),
      result_size_(static_cast<Size>(dtype_size(site.out()[0].dtype))),
      is_general_(integer_ != nullptr && !has_microkernel(*integer_)) {
  const ir::Tensor* bias = site.in().optional(2);
  const bool varies = bias != nullptr && !bias->has_data();
  const std::string layout = fmt::format("stage {}+{} x{}", channels.first, channels.count, channels.repeats);
  tables_ = resources.weights.get(site.node, layout, [&] { return make_tables(varies ? nullptr : bias); });
  if (varies) {
    varying_bias_ = Buffer(bias_bytes());
  }
  bias_ = varies ? varying_bias_.data() : tables_->data();
  if (integer_ != nullptr && !is_general_) {
    const std::byte* multipliers = tables_->data() + bias_bytes();
    requantization_ = {choose_scaling(), byte_range(integer_->zero_point, integer_->range),
                       reinterpret_cast<const ScaleBlock*>(multipliers), reinterpret_cast<const double*>(multipliers)};
  }
}

Scaling OutputStage::choose_scaling() const {
  if (integer_->scaling == ir::IntegerProduct::Double) {
    return Scaling::Double;
  }
  for (Size column = 0; column < channels_.count; ++column) {
    if (!is_below_half(integer_->multipliers[integer_->scale_index(channels_.of(column))])) {
      return Scaling::General;
    }
  }
  return integer_->range.min >= integer_->zero_point ? Scaling::NotNegative : Scaling::Signed;
}

Buffer OutputStage::make_tables(const ir::Tensor* bias) const {
  const bool has_multipliers = integer_ != nullptr && !is_general_;
  Buffer tables(bias_bytes() + (has_multipliers ? padded_columns() / ScaleBlock::kChannels * sizeof(ScaleBlock) : 0));
  if (bias != nullptr) {
    read_bias(*bias, tables.data());
  }
  std::byte* multipliers = tables.data() + bias_bytes();
  for (Size column = 0; has_multipliers && column < channels_.columns(); ++column) {
    const std::size_t index = integer_->scale_index(channels_.of(column));
    if (integer_->scaling == ir::IntegerProduct::Double) {
      reinterpret_cast<double*>(multipliers)[column] = integer_->scales[index];
    } else {
      set_multiplier(reinterpret_cast<ScaleBlock*>(multipliers)[column / ScaleBlock::kChannels],
                     column % ScaleBlock::kChannels, integer_->multipliers[index]);
    }
  }
  return tables;
}

void OutputStage::read_bias(const ir::Tensor& bias, std::byte* table) const {
  for (Size column = 0; column < channels_.columns(); ++column) {
    const Size channel = channels_.of(column);
    if (integer_ == nullptr) {
      reinterpret_cast<float*>(table)[column] = bias.read<float>()[channel];
    } else if (is_general_) {
      reinterpret_cast<std::int64_t*>(table + padded_columns() * 4)[column] = bias.integer(channel);
    } else {
      reinterpret_cast<std::int32_t*>(table)[column] = static_cast<std::int32_t>(bias.integer(channel));
    }
  }
}

void OutputStage::refresh(ir::Operands in) {
  if (varying_bias_.data() != nullptr) {
    read_bias(in[2], varying_bias_.data());
  }
}

void OutputStage::finish(const Sums& sums) const {
  if (integer_ == nullptr) {
    microkernels().clamp_f32(
        {{sums.data, sums.stride, 1}, {}, sums.output, sums.output_stride, sums.rows, sums.columns}, 0, range_);
  } else if (!is_general_ && result_size_ == 1) {
    microkernels().requantize(sums, requantization_);
  } else if (!is_general_) {
    microkernels().requantize_to_words(sums, requantization_, {result_size_, integer_->range.min, integer_->range.max});
  } else {
    for (Size row = 0; row < sums.rows; ++row) {
      finish_generally(static_cast<const std::int32_t*>(sums.data) + row * sums.stride, sums.columns, sums.first_column,
                       static_cast<std::byte*>(sums.output) + row * sums.output_stride * result_size_);
    }
  }
}

void OutputStage::finish(std::span<const std::int64_t> sums, Size column, std::byte* output) const {
  finish_generally(sums.data(), std::ssize(sums), column, output);
}

template <typename Sum>
void OutputStage::finish_generally(const Sum* sums, Size count, Size column, std::byte* output) const {
  const auto* bias = reinterpret_cast<const std::int64_t*>(bias_ + padded_columns() * 4) + column;
  if (integer_->scaling == ir::IntegerProduct::Wide && integer_->wide_sums && result_size_ == 2 &&
      channels_.repeats == 1) {
    // The usual int16 layer, without a call or a choice for each result.
    const Multiplier* multipliers = &integer_->multipliers[integer_->scale_index(channels_.first + column)];
    const auto step = static_cast<Size>(integer_->scale_index(1));
    const std::int64_t zero_point = integer_->zero_point;
    const IntegerRange range = integer_->range;
    for (Size i = 0; i < count; ++i) {
      const std::int32_t scaled = scale_wide(wrapping_add<std::int64_t>(sums[i], bias[i]), multipliers[i * step]);
      reinterpret_cast<std::int16_t*>(output)[i] = static_cast<std::int16_t>(range.clamp(zero_point + scaled));
    }
    return;
  }
  QuantizedTypes::With<std::int32_t>::visit(integer_->output, [&]<typename T>() {
    for (Size i = 0; i < count; ++i) {
      reinterpret_cast<T*>(output)[i] =
          static_cast<T>(integer_->finish(wrapping_add<std::int64_t>(sums[i], bias[i]), channels_.of(column + i)));
    }
  });
}

}  // namespace litho::cpu
