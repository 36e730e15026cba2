#include "backends/cpu/plain_map.h"

#include <cstring>

#include "backends/cpu/axes.h"
#include "backends/reference/convert.h"

namespace litho::cpu {
namespace {

using std::int16_t;
using std::int32_t;
using std::int64_t;
using std::uint8_t;

constexpr int kMostOperands = 3;
/// A loop of a known length into a local array is one that compilers vectorise.
constexpr Size kMapBlock = 16;

struct MapArgs {
  std::array<Rectangle, kMostOperands> in;
  std::byte* output;
  Size rows;
  Size columns;
};

using MapLoop = void (*)(const ir::Op&, const MapArgs&);

/// One row of an operand, a block at a time.
template <typename T>
class OperandRow {
 public:
  OperandRow(const Rectangle& operand, Size row)
      : row_(static_cast<const T*>(operand.data) + row * operand.stride), repeats_(operand.step == 0) {
    repeated_.fill(*row_);
  }

  const T* from(Size column) const { return repeats_ ? repeated_.data() : row_ + column; }

 private:
  const T* row_;
  bool repeats_;
  std::array<T, kMapBlock> repeated_;
};

template <typename Result, typename Function, typename... Operand>
void map_row(const Function& function, Result* output, Size columns, const OperandRow<Operand>&... operands) {
  const auto whole_block = [&](Result* to, const Operand*... from) {
    std::array<Result, kMapBlock> results;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (Size i = 0; i < kMapBlock; ++i) {
      results[i] = static_cast<Result>(function(from[i]...));
    }
    std::memcpy(to, results.data(), sizeof results);
  };
  Size column = 0;
  for (; column + kMapBlock <= columns; column += kMapBlock) {
    whole_block(output + column, operands.from(column)...);
  }
  for (; column < columns; ++column) {
    output[column] = static_cast<Result>(function(*operands.from(column)...));
  }
}

template <typename Result, typename... Operand, typename Function>
void map(const MapArgs& args, const Function& function) {
  [&]<std::size_t... kPosition>(std::index_sequence<kPosition...>) {
    for (Size row = 0; row < args.rows; ++row) {
      map_row(function, reinterpret_cast<Result*>(args.output) + row * args.columns, args.columns,
              OperandRow<Operand>(args.in[kPosition], row)...);
    }
  }(std::index_sequence_for<Operand...>());
}

/// The loop for the primitive itself, as a function of int16 numbers.
template <typename Primitive, typename... Operand>
void apply_to_int16(const ir::Op& op, const MapArgs& args) {
  map<int16_t, Operand...>(
      args, [&primitive = *op.as<Primitive>()](auto... x) { return saturate<int16_t>(primitive(x...)); });
}

/// `pick.template operator()<T>()` for the type of `dtype`, or null if that is not among `Types`.
template <typename Types, typename Pick>
MapLoop for_type(DType dtype, const Pick& pick) {
  MapLoop loop = nullptr;
  if (Types::contains(dtype)) {
    Types::visit(dtype, [&]<typename T>() { loop = pick.template operator()<T>(); });
  }
  return loop;
}

/// The loop for `Primitive{kind}`, in which the kind is a constant. Null if it is not among `kKinds`.
template <typename Primitive, typename Result, typename T, auto... kKinds>
MapLoop for_kind(auto kind) {
  MapLoop loop = nullptr;
  const auto offer = [&]<auto kKind>() {
    if (kind == kKind) {
      loop = [](const ir::Op&, const MapArgs& args) {
        map<Result, T, T>(args, [](T a, T b) { return Primitive{kKind}(a, b); });
      };
    }
  };
  (offer.template operator()<kKinds>(), ...);
  return loop;
}

MapLoop loop_of(const ir::Compare& compare, ir::Operands in) {
  using enum ir::Compare::Relation;
  return for_type<TypeSet<float, int16_t, int32_t, int64_t>>(in[0].dtype, [&]<typename T>() {
    return for_kind<ir::Compare, uint8_t, T, Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual>(compare.relation);
  });
}

MapLoop loop_of(const ir::Binary& binary, ir::Operands in) {
  using enum ir::Binary::Function;
  return for_type<IndexTypes>(
      in[0].dtype, [&]<typename T>() { return for_kind<ir::Binary, T, T, Add, Sub, Mul, Max, Min>(binary.function); });
}

template <typename Word>
void select(const ir::Op& /*op*/, const MapArgs& args) {
  // With a mask in place of a branch, no condition is mispredicted.
  map<Word, uint8_t, Word, Word>(args, [](uint8_t holds, Word a, Word b) { return b ^ ((a ^ b) & -Word{holds != 0}); });
}

MapLoop loop_of(const ir::Select& /*select*/, ir::Operands in) {
  switch (dtype_size(in[1].dtype)) {
    case 1: return select<uint8_t>;
    case 2: return select<std::uint16_t>;
    case 4: return select<std::uint32_t>;
    case 8: return select<std::uint64_t>;
    default: return nullptr;
  }
}

template <typename To, typename From>
void convert(const ir::Op& /*op*/, const MapArgs& args) {
  map<To, From>(args, [](From x) { return reference::convert_one<To>(x); });
}

MapLoop loop_of(const ir::Convert& conversion, ir::Operands in) {
  using Types = QuantizedTypes::With<int32_t, int64_t, float, Bool>;
  if (conversion.output == DType::Float32) {
    return for_type<Types>(in[0].dtype, []<typename T>() { return convert<float, T>; });
  }
  return in[0].dtype != DType::Float32
             ? nullptr
             : for_type<Types>(conversion.output, []<typename T>() { return convert<T, float>; });
}

MapLoop loop_of(const ir::Quantize& quantize, ir::Operands /*in*/) {
  if (quantize.output != DType::Int16 || quantize.quantization.scales.size() != 1) {
    return nullptr;
  }
  return [](const ir::Op& op, const MapArgs& args) {
    const Quantization& to = op.as<ir::Quantize>()->quantization;
    map<int16_t, float>(args, [scale = to.scales[0], zero_point = to.zero_points[0]](float x) {
      return saturate<int16_t>(round_to_int32(x / scale) + zero_point);
    });
  };
}

MapLoop loop_of(const ir::Dequantize& dequantize, ir::Operands in) {
  if (in[0].dtype != DType::Int16 || dequantize.quantization.scales.size() != 1) {
    return nullptr;
  }
  return [](const ir::Op& op, const MapArgs& args) {
    const Quantization& from = op.as<ir::Dequantize>()->quantization;
    map<float, int16_t>(args, [scale = double{from.scales[0]}, zero_point = static_cast<double>(from.zero_points[0])](
                                  double x) { return scale * (x - zero_point); });
  };
}

template <typename To, typename From>
void rescale(const ir::Op& op, const MapArgs& args) {
  map<To, From>(args, ir::Rescale(*op.as<ir::Rescale>()));
}

MapLoop loop_of(const ir::Rescale& recipe, ir::Operands in) {
  return for_type<ir::Rescale::OperandTypes>(in[0].dtype, [&]<typename From>() {
    return for_type<ir::Rescale::OperandTypes>(recipe.output, []<typename To>() { return rescale<To, From>; });
  });
}

MapLoop loop_of(const ir::Interpolate& /*interpolate*/, ir::Operands /*in*/) {
  return [](const ir::Op& op, const MapArgs& args) { map<int16_t, int16_t>(args, op.as<ir::Interpolate>()->table); };
}

MapLoop loop_of(const ir::Clamp& /*clamp*/, ir::Operands in) {
  return in[0].dtype == DType::Int16 ? apply_to_int16<ir::Clamp, int16_t> : nullptr;
}

/// Of those that cannot fail, as a worker must not.
MapLoop loop_of(const ir::QuantizedBinary& binary, ir::Operands in) {
  const bool fits = binary.function != ir::Binary::Div && in[0].dtype == DType::Int16 && in[1].dtype == DType::Int16 &&
                    binary.output == DType::Int16;
  return fits ? apply_to_int16<ir::QuantizedBinary, int16_t, int16_t> : nullptr;
}

MapLoop loop_of(const ir::QuantizedUnary& /*unary*/, ir::Operands /*in*/) {
  return apply_to_int16<ir::QuantizedUnary, int16_t>;
}

MapLoop find_loop(const plan::Site& site) {
  return site.node->op.visit([&](const auto& primitive) -> MapLoop {
    if constexpr (requires { loop_of(primitive, site.in()); }) {
      return loop_of(primitive, site.in());
    } else {
      return nullptr;
    }
  });
}

class PlainMapKernel final : public plan::Kernel {
 public:
  PlainMapKernel(const plan::Site& site, plan::Resources& resources)
      : op_(site.node->op),
        loop_(find_loop(site)),
        result_size_(static_cast<Size>(dtype_size(site.out()[0].dtype))),
        ranges_(resources.threads, site.out()[0].elements(), 1) {
    const Shape& shape = site.out()[0].shape;
    const auto strides = [&](int position) {
      return broadcast_strides(site.in()[position < site.in().size() ? position : 0].shape, shape.rank());
    };
    axes_ = Walk(shape, strides(0), strides(1), strides(2));
    for (int position = 0; position < site.in().size(); ++position) {
      operand_sizes_[position] = static_cast<Size>(dtype_size(site.in()[position].dtype));
    }
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    ranges_.run(resources.threads, [&](Size begin, Size end, int /*thread*/) {
      axes_.for_each_rectangle(begin, end, [&](Size step, Walk::Offsets offsets, Size rows, Size columns) {
        MapArgs args = {{}, out[0].data + step * result_size_, rows, columns};
        for (int i = 0; i < in.size(); ++i) {
          args.in[i] = {in[i].data + offsets[i] * operand_sizes_[i], axes_.rows().strides[i],
                        axes_.columns().strides[i]};
        }
        loop_(op_, args);
      });
    });
  }

 private:
  using Walk = AxesOf<kMostOperands>;

  const ir::Op& op_;
  MapLoop loop_;
  std::array<Size, kMostOperands> operand_sizes_ = {};
  Size result_size_;
  Ranges ranges_;
  Walk axes_;
};

}  // namespace

plan::Lowering lower_plain_map(const plan::Site& site) {
  const DType dtype = site.in()[site.node->own_inputs() - 1].dtype;
  if (!site.node->tail.empty() || find_loop(site) == nullptr) {
    return plan::Refusal{fmt::format("it has no kernel for this {} of {}", site.node->op.name(), dtype)};
  }
  return plan::Plan{fmt::format("{}_{}", site.node->op.name(), dtype), plan::construct<PlainMapKernel>};
}

}  // namespace litho::cpu
