#include "backends/cpu/state.h"

#include <cstring>

#include "backends/reference/kept_tensor.h"
#include "backends/reference/state.h"

namespace litho::cpu {
namespace {

/// Looks its variable up once for each reset of the state. Unless that already has the node's type, the reference
/// does the work.
template <typename Access>
class VariableKernel final : public plan::Kernel {
 public:
  static constexpr bool kReads = std::is_same_v<Access, ir::ReadState>;

  explicit VariableKernel(const plan::Site& site)
      : access_(*site.node->op.as<Access>()), bytes_((kReads ? site.out() : site.in())[0].bytes()) {}

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    if (alive_.expired()) {
      variable_ = &resources.state.get<reference::KeptTensor>(access_.key);
      alive_ = variable_->weak_from_this();
    }
    const ir::Tensor& own = (kReads ? out : in)[0];
    if (bytes_ > 0 && variable_->has_data() && variable_->dtype == own.dtype && variable_->shape == own.shape) {
      std::memcpy(kReads ? own.data : variable_->data, kReads ? variable_->data : own.data, bytes_);
    } else {
      reference::evaluate(access_, in, out, resources.state);
    }
  }

 private:
  const Access& access_;
  std::size_t bytes_;
  reference::KeptTensor* variable_ = nullptr;
  std::weak_ptr<void> alive_;
};

template <typename Access>
plan::Lowering lower_access(DType dtype) {
  if (dtype == DType::String) {
    return plan::Refusal{"it has no variables of strings"};
  }
  return plan::Plan{std::string(Access::kName), plan::construct<VariableKernel<Access>>};
}

}  // namespace

plan::Lowering lower(const ir::ReadState& /*read*/, const plan::Site& site) {
  return lower_access<ir::ReadState>(site.out()[0].dtype);
}

plan::Lowering lower(const ir::WriteState& /*write*/, const plan::Site& site) {
  return lower_access<ir::WriteState>(site.in()[0].dtype);
}

}  // namespace litho::cpu
