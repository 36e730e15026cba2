#include "litho/compile.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "convert.h"

namespace litho {
namespace {

/// Each item as the fields of the dataclass that mirrors it.
template <typename Item, typename Fields>
nb::list rows_of(const std::vector<Item>& items, const Fields& fields) {
  nb::list rows;
  for (const Item& item : items) {
    rows.append(fields(item));
  }
  return rows;
}

nb::tuple port_fields(const CompiledModel::Port& port) {
  return nb::make_tuple(to_bytes(port.name), port.tensor, dtype_name(port.dtype), port.shape, port.quantization.scales,
                        port.quantization.zero_points, port.quantization.axis);
}

nb::tuple memory_fields(const MemoryMap& map) {
  const auto bank_fields = [](const MemoryMap::Bank& bank) {
    return nb::make_tuple(bank.name, bank.section, bank.is_writable, bank.capacity, bank.used_bytes);
  };
  const auto layer_fields = [](const MemoryMap::Layer& layer) {
    return nb::make_tuple(layer.subgraph, layer.operators, layer.kernel, layer.live_bytes);
  };
  const auto block_fields = [](const MemoryMap::Block& block) {
    return nb::make_tuple(static_cast<int>(block.use), to_bytes(block.name), block.subgraph, block.tensor, block.bank,
                          block.offset, block.bytes, block.first_layer, block.last_layer);
  };
  return nb::make_tuple(rows_of(map.banks, bank_fields), rows_of(map.layers, layer_fields),
                        rows_of(map.blocks, block_fields), map.peak_layer, map.scratch_bytes, map.state_bytes,
                        map.ram_bytes, map.constant_bytes);
}

nb::tuple compile_to_fields(const Model& model, const nb::bytes& prefix, const nb::bytes& signature,
                            const std::map<std::size_t, Dims>& input_shapes, Rounding rounding,
                            const std::vector<int>& keep_tensors, const nb::bytes& configuration,
                            std::optional<std::size_t> max_ram, std::optional<std::size_t> max_flash,
                            const std::vector<std::string>& packages) {
  const CompileOptions options = {to_string(prefix), to_string(signature),     input_shapes, rounding,
                                  keep_tensors,      to_string(configuration), max_ram,      max_flash,
                                  packages};
  const CompiledModel compiled = [&] {
    const ReleasedGil released;
    return compile(model, options);
  }();
  return nb::make_tuple(compiled.files, compiled.subgraph, rows_of(compiled.inputs, port_fields),
                        rows_of(compiled.outputs, port_fields), memory_fields(compiled.memory));
}

}  // namespace

void bind_compile(nb::module_& module) {
  const nb::exception<BudgetError> over_budget(module, "BudgetError", PyExc_RuntimeError);
  module.def("compile", compile_to_fields, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none(), nb::arg().none(), nb::arg());
}

}  // namespace litho
