#include "plan/backend.h"

namespace litho::plan {
namespace {

/// For a node without elements to make. Its other sizes may be vast, so nothing is built for them.
class NoWork final : public Kernel {
  void run(ir::Operands /*in*/, ir::Operands /*out*/, Resources& /*resources*/) override {}
};

}  // namespace

std::vector<Step> Backend::build(std::span<const PlannedNode> partition, Resources& resources) const {
  std::vector<Step> steps;
  for (const auto& [site, plan, is_read_once] : partition) {
    Step& step = steps.emplace_back(Step::of(*site.node));
    step.kernel_name = plan.kernel;
    step.kernel =
        site.is_static && site.out().are_all_empty() ? std::make_unique<NoWork>() : plan.build(site, resources);
  }
  return steps;
}

}  // namespace litho::plan
