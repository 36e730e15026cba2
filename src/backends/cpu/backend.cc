#include "backends/cpu/backend.h"

#include "backends/cpu/attention.h"
#include "backends/cpu/band.h"
#include "backends/cpu/conv.h"
#include "backends/cpu/copy.h"
#include "backends/cpu/elementwise.h"
#include "backends/cpu/extremes.h"
#include "backends/cpu/matmul.h"
#include "backends/cpu/norm.h"
#include "backends/cpu/pool.h"
#include "backends/cpu/recurrent.h"
#include "backends/cpu/reduce.h"
#include "backends/cpu/resize.h"
#include "backends/cpu/signal.h"
#include "backends/cpu/state.h"

namespace litho::cpu {
namespace {

/// A primitive gets a kernel here by having an overload of `lower`.
plan::Lowering lower_any(const plan::Site& site) {
  if (is_elementwise(site.node->op)) {
    return lower_elementwise(site);
  }
  return site.node->op.visit([&]<typename Primitive>(const Primitive& primitive) -> plan::Lowering {
    if constexpr (requires { lower(primitive, site); }) {
      return lower(primitive, site);
    } else {
      return plan::Refusal{fmt::format("it has no kernel for {}", Primitive::kName)};
    }
  });
}

/// Kernels here are built for known shapes. For a node whose shapes depend on data, this builds one each
/// time that they change. That is cheap, as the packed weights carry over.
class RebuildingKernel final : public plan::Kernel {
 public:
  explicit RebuildingKernel(const plan::Site& site) : site_(site) {
    tensors_.reserve(site_.inputs.size() + site_.outputs.size());
    for (auto* operands : {&site_.inputs, &site_.outputs}) {
      for (const ir::Tensor*& operand : *operands) {
        operand = operand != nullptr ? &tensors_.emplace_back(*operand) : nullptr;
      }
    }
    site_.is_static = true;
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    auto next = tensors_.begin();
    for (const ir::Operands& operands : {in, out}) {
      for (int position = 0; position < operands.size(); ++position) {
        if (const ir::TensorType* type = operands.optional(position)) {
          if (ir::TensorType& last = *next++; last != *type) {
            last = *type;
            is_stale_ = true;
          }
        }
      }
    }
    if (is_stale_) {
      kernel_ = std::get<plan::Plan>(lower_any(site_)).build(site_, resources);
      is_stale_ = false;
    }
    kernel_->run(in, out, resources);
  }

 private:
  plan::Site site_;
  std::vector<ir::Tensor> tensors_;  ///< What `site_` points at: the last run's types, and the constants' data.
  std::unique_ptr<plan::Kernel> kernel_;
  bool is_stale_ = true;
};

BackendInfo describe() {
  BackendInfo info = {.name = "cpu",
                      .description = "Vectorised, threaded kernels for this processor",
                      .capabilities = {.runtime_weights = true, .dynamic_shapes = true, .imported_memory = true}};
  try {
    info.description += fmt::format(" ({})", microkernels().name);
  } catch (const Error& error) {
    info.unavailable = error.what();
  }
  return info;
}

class CpuBackend final : public plan::Backend {
 public:
  const BackendInfo& info() const override {
    static const BackendInfo kInfo = describe();
    return kInfo;
  }

  plan::Lowering lower(const plan::Site& site) const override {
    if (const std::optional<plan::Plan> copy = plan_copy(site.node->op)) {
      return *copy;
    }
    if (site.is_static) {
      return lower_any(site);
    }
    if (!site.node->op.is<ir::Conv, ir::ConvTranspose, ir::MatMul, ir::Lstm, ir::Rnn>() &&
        !is_elementwise(site.node->op)) {
      return plan::Refusal{"its shapes depend on data"};
    }
    plan::Lowering lowering = lower_any(site);
    if (auto* plan = std::get_if<plan::Plan>(&lowering)) {
      plan->build = plan::construct<RebuildingKernel>;
    }
    return lowering;
  }

  std::vector<plan::Step> build(std::span<const plan::PlannedNode> partition,
                                plan::Resources& resources) const override {
    microkernels();  // If the choice fails, it must be here and not on a worker.
    return join_bands(partition, Backend::build(partition, resources), resources);
  }
};

}  // namespace

const plan::Backend& backend() {
  static const CpuBackend kBackend;
  return kBackend;
}

}  // namespace litho::cpu
