#include "backends/cpu/elementwise.h"

#include "backends/cpu/axes.h"
#include "backends/cpu/plain_map.h"
#include "backends/cpu/quantized.h"
#include "backends/cpu/tail.h"

namespace litho::cpu {
namespace {

/// The bytes of a result that go through every step of a tail before the next are made.
constexpr Size kBlockBytes = 8192;

/// The position of the second operand, or of the first again if there is only one.
int rhs_position(const plan::Site& site) { return site.node->own_inputs() - 1; }

std::optional<Mapping> mapping_of(const plan::Site& site) {
  return Mapping::of(site.node->op, site.in()[0].dtype, site.in()[rhs_position(site)].dtype);
}

class ElementwiseKernel final : public plan::Kernel {
 public:
  ElementwiseKernel(const plan::Site& site, plan::Resources& resources)
      : mapping_(mapping_of(site).value()),
        tail_(site, mapping_.result()),
        rhs_(rhs_position(site)),
        element_size_(static_cast<Size>(dtype_size(mapping_.result()))) {
    const ir::Tensor& result = site.out()[0];
    axes_ = Axes(result.shape, broadcast_strides(site.in()[0].shape, result.rank()),
                 broadcast_strides(site.in()[rhs_].shape, result.rank()));
    ranges_ = Ranges(resources.threads, result.elements(), 0.5 * static_cast<double>(1 + site.node->tail.size()));
    for (const ir::Op* clamp : tail_.leading_clamps()) {
      mapping_.absorb(*clamp);
    }
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    const auto map = [&](Size position, std::array<Size, 2> offsets, Size rows, Size columns) {
      const auto operand = [&](int side, int input) {
        return Rectangle{in[input].data + offsets[side] * element_size_, axes_.rows().strides[side],
                         axes_.columns().strides[side]};
      };
      mapping_.run({operand(0, 0), operand(1, rhs_), out[0].data + position * element_size_, axes_.columns().size, rows,
                    columns});
    };
    ranges_.run(resources.threads, [&](Size begin, Size end, int /*thread*/) {
      for (Size stop = 0; begin < end; begin = stop) {
        stop = std::min(end, begin + kBlockBytes / element_size_);
        axes_.for_each_rectangle(begin, stop, map);
        tail_.apply(in, out[0], begin, stop);
      }
    });
  }

 private:
  Mapping mapping_;
  Tail tail_;
  int rhs_;
  Size element_size_;
  Axes axes_;
  Ranges ranges_;
};

/// Quantize or Dequantize.
class ConversionKernel final : public plan::Kernel {
 public:
  ConversionKernel(const plan::Site& site, plan::Resources& resources)
      : op_(site.node->op), ranges_(resources.threads, site.out()[0].elements(), 0.5) {}

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    ranges_.run(resources.threads, [&](Size begin, Size end, int /*thread*/) {
      const auto at = [&](const ir::Tensor& tensor) { return tensor.data + begin * dtype_size(tensor.dtype); };
      const ElementwiseArgs args = {.lhs = {at(in[0])}, .output = at(out[0]), .rows = 1, .columns = end - begin};
      if (const auto* quantize = op_.as<ir::Quantize>()) {
        const Quantization& to = quantize->quantization;
        microkernels().quantize(args, to.scales[0],
                                byte_range(static_cast<std::int32_t>(to.zero_points[0]), range_of(out[0].dtype)));
      } else {
        const Quantization& from = op_.as<ir::Dequantize>()->quantization;
        microkernels().dequantize(args, from.scales[0],
                                  byte_input(in[0].dtype, static_cast<std::int32_t>(from.zero_points[0])));
      }
    });
  }

 private:
  const ir::Op& op_;
  Ranges ranges_;
};

bool converts_bytes(const plan::Site& site) {
  if (const auto* quantize = site.node->op.as<ir::Quantize>()) {
    return is_8_bit(quantize->output) && quantize->quantization.scales.size() == 1;
  }
  const auto* dequantize = site.node->op.as<ir::Dequantize>();
  return dequantize != nullptr && is_8_bit(site.in()[0].dtype) && dequantize->quantization.scales.size() == 1;
}

}  // namespace

bool is_elementwise(const ir::Op& op) {
  return op.is<ir::Unary, ir::Binary, ir::QuantizedBinary, ir::QuantizedUnary, ir::Clamp, ir::Lookup, ir::Interpolate,
               ir::Compare, ir::Select, ir::Convert, ir::Quantize, ir::Dequantize, ir::Rescale>();
}

plan::Lowering lower_elementwise(const plan::Site& site) {
  if (converts_bytes(site)) {
    return plan::Plan{std::string(site.node->op.name()), plan::construct<ConversionKernel>};
  }
  if (const std::optional<Mapping> mapping = mapping_of(site)) {
    return plan::Plan{fmt::format("{}_{}", site.node->op.name(), mapping->result()),
                      plan::construct<ElementwiseKernel>};
  }
  return lower_plain_map(site);
}

}  // namespace litho::cpu
