#include "backends/reference/backend.h"

#include "backends/reference/assemble.h"
#include "backends/reference/attention.h"
#include "backends/reference/binary.h"
#include "backends/reference/convert.h"
#include "backends/reference/detection.h"
#include "backends/reference/gather.h"
#include "backends/reference/generate.h"
#include "backends/reference/image.h"
#include "backends/reference/norm.h"
#include "backends/reference/product.h"
#include "backends/reference/query.h"
#include "backends/reference/random.h"
#include "backends/reference/recurrent.h"
#include "backends/reference/reduce.h"
#include "backends/reference/region.h"
#include "backends/reference/reshape.h"
#include "backends/reference/signal.h"
#include "backends/reference/sort.h"
#include "backends/reference/state.h"
#include "backends/reference/table.h"
#include "backends/reference/unary.h"
#include "backends/reference/view.h"

namespace litho::reference {

using ir::Operands;

namespace {

/// Each file here has the overloads of `evaluate` for the header of the same name in ir/ops/. They may rely on
/// what `infer` checked. A primitive that needs a kernel and has no overload does not compile.
void evaluate_any(const ir::Op& op, Operands in, Operands out, plan::State* state) {
  op.visit([&]<typename Primitive>(const Primitive& primitive) {
    if constexpr (!ir::NeedsKernel<Primitive> || std::is_same_v<Primitive, ir::StandIn> ||
                  std::is_same_v<Primitive, ir::Foreign>) {
      LITHO_UNREACHABLE();
    } else if constexpr (ir::role_of<Primitive>() == ir::Role::Effect) {
      evaluate(primitive, in, out, *state);
    } else if constexpr (ir::View<Primitive>) {
      copy_view(in[0], primitive.view(in), out[0]);
    } else {
      evaluate(primitive, in, out);
    }
  });
}

/// A tail step's one or two operands, of which `running` is the result so far.
std::array<const ir::Tensor*, 2> step_operands(const ir::TailStep& step, const ir::Tensor& running, Operands in) {
  const ir::Tensor* other = step.operand >= 0 ? &in[step.operand] : nullptr;
  return step.operand_is_first ? std::array{other, &running} : std::array{&running, other};
}

class PlainKernel final : public plan::Kernel {
 public:
  explicit PlainKernel(const plan::Site& site) : op_(site.node->op) {}

  void run(Operands in, Operands out, plan::Resources& resources) override {
    evaluate_any(op_, in, out, &resources.state);
  }

 private:
  const ir::Op& op_;
};

/// Evaluates the primitive, and then each step of the tail in place.
class KernelWithTail final : public plan::Kernel {
 public:
  explicit KernelWithTail(const plan::Site& site) : node_(*site.node) {
    stages_.push_back({node_.op.infer(site.in().first(node_.own_inputs()))[0]});
    for (const ir::TailStep& step : node_.tail) {
      stages_.push_back({step.op.infer(Operands(step_operands(step, stages_.back(), site.in())))[0]});
    }
  }

  void run(Operands in, Operands out, plan::Resources& /*resources*/) override {
    for (ir::Tensor& stage : stages_) {
      stage.data = out[0].data;
    }
    const auto stage = [&](std::size_t index) { return std::array<const ir::Tensor*, 1>{&stages_[index]}; };
    evaluate_pure(node_.op, in.first(node_.own_inputs()), Operands(stage(0)));
    for (std::size_t index = 0; index < node_.tail.size(); ++index) {
      const ir::TailStep& step = node_.tail[index];
      evaluate_pure(step.op, Operands(step_operands(step, stages_[index], in)), Operands(stage(index + 1)));
    }
  }

 private:
  const ir::Node& node_;
  std::vector<ir::Tensor> stages_;  ///< The output's memory, with the type that it has after each step.
};

class ReferenceBackend final : public plan::Backend {
 public:
  const BackendInfo& info() const override {
    static const BackendInfo kInfo = {
        .name = "reference",
        .description = "Plain loops that define every operator",
        .capabilities = {.runtime_weights = true, .dynamic_shapes = true, .imported_memory = true}};
    return kInfo;
  }

  plan::Lowering lower(const plan::Site& site) const override {
    const std::string kernel(site.node->op.name());
    return site.node->tail.empty() ? plan::Plan{kernel, plan::construct<PlainKernel>}
                                   : plan::Plan{kernel, plan::construct<KernelWithTail>};
  }
};

}  // namespace

const plan::Backend& backend() {
  static const ReferenceBackend kBackend;
  return kBackend;
}

void evaluate_pure(const ir::Op& op, Operands in, Operands out) { evaluate_any(op, in, out, nullptr); }

}  // namespace litho::reference
