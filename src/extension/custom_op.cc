#include "extension/custom_op.h"

#include <utility>

#include "extension/call.h"
#include "extension/view.h"
#include "plan/bound_op.h"
#include "tflite/elements.h"

namespace litho::extension {
namespace {

class CustomNode final : public plan::BoundOp {
 public:
  CustomNode(Operator op, CustomOp custom) : op_(std::move(op)), custom_(std::move(custom)) {}

  ir::Types infer(ir::Operands in) const override {
    Operator op = op_;
    bool has_all_data = true;
    for (int position = 0; position < in.size(); ++position) {
      if (std::optional<TensorInfo>& input = op.inputs[position]) {
        if (!in[position].is_static()) {
          return unknown_types();
        }
        update(*input, in[position]);
        has_all_data &= in[position].has_data() || in[position].elements() == 0;
      }
    }
    return call_shapes("its shape function", custom_.shapes, op, !has_all_data);
  }

  std::int64_t macs() const override { return 0; }
  const plan::Backend& backend() const override;

  static std::unique_ptr<plan::Kernel> build(const plan::Site& site, plan::Resources& /*resources*/) {
    const auto& self = static_cast<const CustomNode&>(*of(*site.node));
    std::vector<DType> inputs(self.op_.inputs.size());
    std::vector<DType> outputs(self.op_.outputs.size());
    std::ranges::transform(self.op_.inputs, inputs.begin(),
                           [](const auto& input) { return input ? input->dtype : DType::Float32; });
    std::ranges::transform(self.op_.outputs, outputs.begin(), &TensorInfo::dtype);
    return std::make_unique<ForeignKernel>("its kernel", std::cref(self.custom_.kernel), inputs, outputs);
  }

 private:
  ir::Types unknown_types() const {
    ir::Types types;
    for (const TensorInfo& output : op_.outputs) {
      types.push_back(ir::TensorType::of_unknown_rank(tflite::unpacked(output.dtype), std::ssize(output.shape)));
    }
    return types;
  }

  Operator op_;
  CustomOp custom_;
};

/// It is in no registry, and has its name for profiles.
class CustomBackend final : public plan::Backend {
 public:
  const BackendInfo& info() const override { return info_; }
  plan::Lowering lower(const plan::Site& /*site*/) const override { return plan::Plan{"kernel", CustomNode::build}; }

 private:
  BackendInfo info_ = {.name = "custom"};
};

const plan::Backend& CustomNode::backend() const {
  static const CustomBackend kBackend;
  return kBackend;
}

}  // namespace

void add_custom_op(importer::OpReader& reader, const Operator& op, CustomOp custom) {
  require(custom.shapes && custom.kernel, "its parser gave no {}", custom.shapes ? "kernel" : "shape function");
  for (const TensorInfo& output : op.outputs) {
    if (!is_numeric(output.dtype)) {
      refuse("a parser's kernel cannot write {} tensors", output.dtype);
    }
  }
  const ir::Foreign foreign = {std::make_shared<const CustomNode>(op, std::move(custom))};
  reader.set_outputs(reader.scope().builder().add_multiple(foreign, operands_of(reader)));
}

}  // namespace litho::extension
