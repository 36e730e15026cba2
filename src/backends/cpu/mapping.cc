#include "backends/cpu/mapping.h"

#include <bit>
#include <cstring>

#include "backends/cpu/quantized.h"
#include "base/buffer.h"

namespace litho::cpu {
namespace {

constexpr Size kManyRows = 32;
constexpr Size kShortRowBytes = 256;
constexpr Size kLongRowBytes = 1024;

}  // namespace

FloatRange then_clamp(FloatRange first, const ir::Clamp& second) { return {second(first.min), second(first.max)}; }

std::optional<Mapping> Mapping::of(const ir::Op& op, DType lhs, DType rhs) {
  if (lhs == DType::Float32 && rhs == DType::Float32) {
    return of_floats(op);
  }
  return is_8_bit(lhs) && is_8_bit(rhs) ? of_bytes(op, lhs, rhs) : std::nullopt;
}

std::optional<Mapping> Mapping::of_floats(const ir::Op& op) {
  const Microkernels& micro = microkernels();
  if (const auto* unary = op.as<ir::Unary>(); unary != nullptr && micro.unary_f32(unary->function) != nullptr) {
    return Mapping(FloatUnary{micro.unary_f32(unary->function), unary->alpha}, DType::Float32);
  }
  if (const auto* binary = op.as<ir::Binary>(); binary != nullptr && micro.binary_f32(binary->function) != nullptr) {
    return Mapping(micro.binary_f32(binary->function), DType::Float32);
  }
  Mapping clamp(FloatUnary{micro.clamp_f32, 0}, DType::Float32);
  return clamp.absorb(op) ? std::optional(clamp) : std::nullopt;
}

std::optional<Mapping> Mapping::of_bytes(const ir::Op& op, DType lhs, DType rhs) {
  const Microkernels& micro = microkernels();
  if (const auto* lookup = op.as<ir::Lookup>()) {
    return Mapping(std::make_shared<Table>(lookup->table), lookup->output);
  }
  if (const auto* clamp = op.as<ir::Clamp>()) {
    Table table = {};
    for (std::int32_t stored = range_of(lhs).min; stored <= range_of(lhs).max; ++stored) {
      table[static_cast<std::uint8_t>(stored)] = static_cast<std::uint8_t>((*clamp)(stored));
    }
    return Mapping(std::make_shared<Table>(table), lhs);
  }
  if (const auto* binary = op.as<ir::Binary>();
      binary != nullptr && (binary->function == ir::Binary::Max || binary->function == ir::Binary::Min)) {
    const ByteArithmetic how = {byte_input(lhs, 0), byte_input(rhs, 0), byte_range(0, range_of(lhs))};
    return Mapping(ByteBinary{micro.binary_8(binary->function), std::make_shared<ByteArithmetic>(how)}, lhs);
  }
  const auto* recipe = op.as<ir::QuantizedBinary>();
  if (recipe == nullptr || !is_8_bit(recipe->output) || micro.binary_8(recipe->function) == nullptr) {
    return std::nullopt;
  }
  return Mapping(ByteBinary{micro.binary_8(recipe->function),
                            std::make_shared<ByteArithmetic>(byte_arithmetic(*recipe, lhs, rhs))},
                 recipe->output);
}

bool Mapping::absorb(const ir::Op& next) {
  const auto* clamp = next.as<ir::Clamp>();
  if (clamp == nullptr || result_ != DType::Float32) {
    return false;
  }
  range_ = then_clamp(range_, *clamp);
  return true;
}

/// Short rows that follow each other, against an operand that repeats one row, are run as fewer and longer ones.
void Mapping::run(const ElementwiseArgs& args) const {
  const auto size = static_cast<Size>(dtype_size(result_));
  const auto is_dense = [&](const Rectangle& x) { return x.step == 1 && x.stride == args.columns; };
  const auto repeats = [](const Rectangle& x) { return x.step == 1 && x.stride == 0; };
  const bool lhs_repeats = repeats(args.lhs) && is_dense(args.rhs);
  const Size row_bytes = args.columns * size;
  if (args.rows < kManyRows || row_bytes > kShortRowBytes || row_bytes == 0 || args.output_stride != args.columns ||
      !(lhs_repeats || (repeats(args.rhs) && is_dense(args.lhs)))) {
    return run_rows(args);
  }
  alignas(kAlignment) std::array<std::byte, kLongRowBytes> repeated;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const auto together =
      static_cast<Size>(std::bit_floor<std::size_t>(std::min(kLongRowBytes / row_bytes, args.rows / 2)));
  ElementwiseArgs joined = args;
  Rectangle& dense = lhs_repeats ? joined.rhs : joined.lhs;
  const void* row = std::exchange((lhs_repeats ? joined.lhs : joined.rhs).data, repeated.data());
  std::memcpy(repeated.data(), row, row_bytes);
  for (Size done = row_bytes; done < together * row_bytes; done *= 2) {
    std::memcpy(repeated.data() + done, repeated.data(), done);
  }
  joined.rows = args.rows / together;
  dense.stride = joined.output_stride = joined.columns = together * args.columns;
  run_rows(joined);
  if (const Size left = args.rows % together; left > 0) {
    const Size done_bytes = (args.rows - left) * row_bytes;
    dense.data = static_cast<const std::byte*>(dense.data) + done_bytes;
    run_rows({joined.lhs, joined.rhs, static_cast<std::byte*>(args.output) + done_bytes, 0, 1, left * args.columns});
  }
}

void Mapping::run_rows(const ElementwiseArgs& args) const {
  if (const auto* unary = std::get_if<FloatUnary>(&form_)) {
    unary->microkernel(args, unary->alpha, range_);
  } else if (const auto* binary = std::get_if<Microkernels::FloatBinary>(&form_)) {
    (*binary)(args, range_);
  } else if (const auto* bytes = std::get_if<ByteBinary>(&form_)) {
    bytes->microkernel(args, *bytes->how);
  } else {
    microkernels().lookup(args, std::get<std::shared_ptr<const Table>>(form_)->data());
  }
}

}  // namespace litho::cpu
