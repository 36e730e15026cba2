#include "ir/ops/control.h"

#include "ir/foreign.h"
#include "ir/graph.h"

namespace litho::ir {
namespace {

void expect_choice(const TensorType& selector, std::size_t count) {
  TypeSet<Bool, std::int32_t>::expect(selector.dtype, "conditions");
  expect_single(selector, "condition");
  require(count > 0, "it has no branch");
}

}  // namespace

Types While::infer(Operands /*in*/) const {
  const Graph& condition = *subgraphs[Condition];
  require(condition.outputs.size() == 1, "the condition has {} outputs, and must have one", condition.outputs.size());
  const Tensor& verdict = condition[condition.outputs[0]];
  require(verdict.dtype == DType::Bool, "the condition gives {}, and must give bool", verdict.dtype);
  expect_single(verdict, "condition");
  return subgraphs[Body]->types_of(subgraphs[Body]->inputs);
}

std::size_t Case::choose(const Tensor& selector, std::size_t count) {
  expect_choice(selector, count);
  return std::min(static_cast<std::size_t>(selector.integer(0)), count - 1);
}

Types Case::infer(Operands in) const {
  expect_choice(in[0], subgraphs.size());
  Types types = subgraphs[0]->types_of(subgraphs[0]->outputs);
  for (const auto& branch : subgraphs) {
    const Types given = branch->types_of(branch->outputs);
    require(given.size() == types.size(), "its branches have {} and {} outputs", types.size(), given.size());
    for (std::size_t i = 0; i < types.size(); ++i) {
      require(given[i].dtype == types[i].dtype, "its branches give {} and {} as output {}", types[i].dtype,
              given[i].dtype, i);
      types[i] = TensorType::covering(types[i], given[i]);
    }
  }
  return types;
}

Types Foreign::infer(Operands in) const { return op->infer(in); }

std::int64_t Foreign::macs(Operands /*in*/, Operands /*out*/) const { return op->macs(); }

}  // namespace litho::ir
