#include "litho/builder.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "convert.h"

namespace litho {
namespace {

GraphBuilder::Result to_result(nb::handle result) {
  const nb::object dtype = result.attr("dtype");
  return {to_name(result.attr("name")), dtype.is_none() ? std::nullopt : std::optional(to_dtype(dtype)),
          nb::cast<std::optional<Dims>>(result.attr("shape")), to_quantization(result)};
}

/// `op` is a `litho.Operator` without inputs or outputs.
std::vector<int> add(GraphBuilder& builder, nb::handle op, std::vector<int> inputs, const nb::list& results) {
  Operator given = to_operator(op);
  GraphBuilder::Step step = {given.name,      std::move(inputs),    std::move(given.options),      {},
                             given.is_custom, given.custom_options, std::move(given.intermediates)};
  for (const nb::handle result : results) {
    step.outputs.push_back(to_result(result));
  }
  return builder.add(step);
}

}  // namespace

void bind_builder(nb::module_& module) {
  nb::class_<GraphBuilder>(module, "GraphBuilder")
      .def(nb::init<>())
      .def("add_tensor", [](GraphBuilder& self, nb::handle tensor) { return self.add_tensor(to_tensor(tensor)); })
      .def("add", add)
      .def("add_subgraph", &GraphBuilder::add_subgraph)
      .def("tensor", [](const GraphBuilder& self, int index) { return from_tensor(self.tensor(index)); })
      .def("build", &GraphBuilder::build);
}

}  // namespace litho
