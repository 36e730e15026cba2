#include "backends/cpu/column_conv.h"

#include "backends/cpu/conv.h"

namespace litho::cpu {
namespace {

/// The node, with its input, filter and result laid on their sides.
struct SidewaysSite {
  explicit SidewaysSite(const plan::Site& upright)
      : node(*upright.node), tensors{upright.in()[0], upright.in()[1], upright.out()[0]}, site(upright) {
    std::ranges::reverse(node.op.as<ir::Conv>()->window.axes);
    for (ir::Tensor& tensor : tensors) {
      std::swap(tensor.shape[1], tensor.shape[2]);
    }
    site.node = &node;
    site.inputs[0] = &tensors[0];
    site.inputs[1] = &tensors[1];
    site.outputs[0] = &tensors[2];
  }
  SidewaysSite(const SidewaysSite&) = delete;
  SidewaysSite& operator=(const SidewaysSite&) = delete;

  plan::Plan plan() const { return std::get<plan::Plan>(lower(*node.op.as<ir::Conv>(), site)); }

  ir::Node node;
  std::array<ir::Tensor, 3> tensors;
  plan::Site site;
};

class ColumnKernel final : public plan::Kernel {
 public:
  ColumnKernel(const plan::Site& site, plan::Resources& resources)
      : sideways_(site), kernel_(sideways_.plan().build(sideways_.site, resources)) {}

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    sideways_.tensors[0].data = in[0].data;
    sideways_.tensors[1].data = in[1].data;
    sideways_.tensors[2].data = out[0].data;
    for (int position = 2; position < in.size(); ++position) {
      sideways_.site.inputs[position] = in.optional(position);
    }
    kernel_->run(sideways_.site.in(), sideways_.site.out(), resources);
  }

 private:
  SidewaysSite sideways_;
  std::unique_ptr<plan::Kernel> kernel_;
};

}  // namespace

std::optional<plan::Plan> plan_column(const plan::Site& site) {
  const Shape& input = site.in()[0].shape;
  if (input[1] <= 1 || input[2] != 1 || site.in()[1].shape[2] != 1 || site.out()[0].shape[2] != 1) {
    return std::nullopt;
  }
  return plan::Plan{SidewaysSite(site).plan().kernel, plan::construct<ColumnKernel>};
}

}  // namespace litho::cpu
