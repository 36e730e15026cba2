#include "codegen/ops/sums.h"

#include <algorithm>
#include <functional>

#include "ir/ops/integer_scaling.h"

namespace litho::codegen {
namespace {

/// A literal if there is one number, and otherwise a channel's element of a constant.
template <typename Stored, typename Item, typename Member>
Expression for_channel(Step& step, std::string_view role, const std::vector<Item>& items, const Member& member,
                       const Offset& channel) {
  std::vector<Stored> numbers(items.size());
  std::ranges::transform(items, numbers.begin(),
                         [&](const Item& item) { return static_cast<Stored>(std::invoke(member, item)); });
  return numbers.size() == 1 ? Expression(numbers[0]) : element_at(step.constant(role, numbers), channel);
}

}  // namespace

ProductSums::ProductSums(Step& step, const std::optional<ir::IntegerProduct>& integer, DType input, int weights,
                         int bias)
    : step_(step),
      integer_(integer ? &*integer : nullptr),
      input_(input),
      weights_(weights),
      bias_(bias),
      sum_(!integer             ? DType::Float32
           : integer->wide_sums ? DType::Int64
                                : DType::UInt32) {
  step.use("products.c", {{"X", input},
                          {"W", step.site().in()[weights].dtype},
                          {"Z", integer ? DType::Int32 : DType::Float32},
                          {"S", sum_}});
}

std::string ProductSums::dot(const Line& input, const Line& weights, std::int64_t count) const {
  const auto [input_zero, weight_zero] = zero_points();
  return call_text(function("dot"),
                   {input.first, input.step, input_zero, weights.first, weights.step, weight_zero, count});
}

std::string ProductSums::convolve(const std::string& convolution, const Offset& place, const std::string& sums) const {
  const auto [input_zero, weight_zero] = zero_points();
  return call_statement(function("convolve"), {convolution, place.text(), step_.input(0), input_zero,
                                               step_.input(weights_), weight_zero, sums});
}

std::string ProductSums::finish(const std::string& sum, const Offset& channel) const {
  const ir::Operands in = step_.site().in().first(step_.site().node->own_inputs());
  std::string total = sum;
  if (bias_ >= 0 && in.optional(bias_) != nullptr) {
    const std::string bias = element_at(step_.input(bias_), channel);
    if (sum_ == DType::Int64) {
      step_.use("integer_math.c");
      total = call_text("wrapping_add", {sum, bias});
    } else {
      total = integer_ != nullptr ? fmt::format("({} + (uint32_t){})", sum, bias) : fmt::format("{} + {}", sum, bias);
    }
  }
  if (integer_ == nullptr) {
    return total;
  }
  total = integer_->wide_sums ? total : cast_to(DType::Int32, total);
  return stored_formula(step_, integer_->output, scaled(total, channel), integer_->zero_point, integer_->range);
}

std::string ProductSums::scaled(const std::string& sum, const Offset& channel) const {
  const std::string narrow = integer_->wide_sums ? call_text("saturate_i32", {sum}) : sum;
  if (integer_->scaling != ir::IntegerProduct::Double) {
    const std::vector<Multiplier>& by = integer_->multipliers;
    const std::string multiplier =
        "(Multiplier)" + braced({for_channel<std::int32_t>(step_, "mantissas", by, &Multiplier::mantissa, channel),
                                 for_channel<std::int8_t>(step_, "shifts", by, &Multiplier::shift, channel)});
    return integer_->scaling == ir::IntegerProduct::Wide ? call_text("scale_wide", {sum, multiplier})
                                                         : call_text("scale_twice", {narrow, multiplier});
  }
  if (const auto by = ir::find_short_scalings(*integer_)) {
    return call_text(
        "scale_once",
        {narrow, for_channel<std::int32_t>(step_, "multipliers", *by, &ir::ShortScaling::multiplier, channel),
         for_channel<std::int8_t>(step_, "shifts", *by, &ir::ShortScaling::shift, channel)});
  }
  return call_text("scale_in_double",
                   {sum, for_channel<double>(step_, "scales", integer_->scales, std::identity(), channel)});
}

std::string ProductSums::function(std::string_view name) const {
  return typed_name(name, {input_, step_.site().in()[weights_].dtype, sum_});
}

std::pair<std::int32_t, std::int32_t> ProductSums::zero_points() const {
  return integer_ != nullptr ? std::pair(integer_->input_zero_point, integer_->weight_zero_point) : std::pair(0, 0);
}

}  // namespace litho::codegen
