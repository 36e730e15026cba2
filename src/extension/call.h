/// Calls into code from outside, and checks what comes back.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/tensor.h"
#include "litho/extension.h"
#include "plan/backend.h"

namespace litho::extension {

/// A text from outside, on one line that is safe to print.
std::string printable(std::string_view text);

/// Throws the `std::exception` being handled as an `Error`, with "who: " before its message.
[[noreturn]] void blame(std::string_view who);

template <typename Function, typename... Args>
auto call(std::string_view who, const Function& function, const Args&... args) {
  try {
    return function(args...);
  } catch (const std::exception&) {
    blame(who);
  }
}

/// The types of an operator's outputs, by a shape function. Unless `may_be_open`, every size must be known.
ir::Types call_shapes(std::string_view who, const ShapeFunction& shapes, const Operator& op, bool may_be_open);

/// Runs a kernel from outside on views of the operands.
class ForeignKernel final : public plan::Kernel {
 public:
  ForeignKernel(std::string who, litho::Kernel kernel, const std::vector<DType>& inputs,
                const std::vector<DType>& outputs);

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override;

 private:
  std::string who_;
  litho::Kernel kernel_;
  std::vector<ConstTensorView> inputs_;
  std::vector<TensorView> outputs_;
};

}  // namespace litho::extension
