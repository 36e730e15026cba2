#include "extension/expansion.h"

#include "extension/view.h"
#include "tflite/elements.h"

namespace litho::extension {
namespace {

/// One that has no scale works on the stored integers, so it fits any.
void expect_alike(const TensorInfo& given, const TensorInfo& wanted, std::string_view role, std::size_t position) {
  require(tflite::unpacked(given.dtype) == tflite::unpacked(wanted.dtype), "its {} {} is {}, and the operator's is {}",
          role, position, given.dtype, wanted.dtype);
  const bool both_scaled = !given.quantization.scales.empty() && !wanted.quantization.scales.empty();
  require(!both_scaled || given.quantization == wanted.quantization,
          "its {} {} has another scale or zero point than the operator's", role, position);
}

std::vector<ir::ValueId> arguments_for(const SubgraphInfo& graph, const importer::OpReader& reader,
                                       const Operator& op) {
  std::vector<int> positions;
  for (int position = 0; position < reader.input_count(); ++position) {
    if (op.inputs[position] && !op.inputs[position]->is_constant) {
      positions.push_back(position);
    }
  }
  require(graph.inputs.size() == positions.size(), "it has {} inputs, and the operator has {} that are not constants",
          graph.inputs.size(), positions.size());
  std::vector<ir::ValueId> arguments;
  for (const int position : positions) {
    const TensorInfo& given = graph.tensors[graph.inputs[arguments.size()]];
    const TensorInfo& wanted = *op.inputs[position];
    expect_alike(given, wanted, "input", arguments.size());
    const ir::ValueId value = reader.input(position);
    require(
        reader.scope().builder()[value].rank_is_guess || compatible(Shape(given.shape_signature), Shape(wanted.shape)),
        "its input {} has the shape {}, and the operator's has {}", arguments.size(), Shape(given.shape_signature),
        Shape(wanted.shape));
    arguments.push_back(value);
  }
  return arguments;
}

/// State is found by a tensor's place or a handle's number, which would be confused with the outer model's.
void expect_no_state(const Model& expansion) {
  for (const SubgraphInfo& subgraph : expansion.subgraphs()) {
    for (const TensorInfo& tensor : subgraph.tensors) {
      require(!tensor.is_variable && tensor.dtype != DType::Resource,
              "it has a variable or a table: only a kernel may keep state");
    }
  }
}

}  // namespace

void add_expansion(importer::OpReader& reader, const Operator& op, const Model& expansion,
                   importer::Extensions& extensions) {
  ir::Builder& builder = reader.scope().builder();
  const SubgraphInfo& graph = expansion.subgraphs()[0];
  try {
    expect_no_state(expansion);
    require(graph.outputs.size() == op.outputs.size(), "it has {} outputs, and the operator has {}",
            graph.outputs.size(), op.outputs.size());
    for (std::size_t position = 0; position < op.outputs.size(); ++position) {
      expect_alike(graph.tensors[graph.outputs[position]], op.outputs[position], "output", position);
    }
    const tflite::Model file = tflite::read_model({expansion.bytes(), std::make_shared<const Model>(expansion)});
    importer::Settings settings = nested_settings(reader, extensions);
    settings.expanded = builder.origin();
    importer::Variables variables(file);
    importer::Importer importer(file, settings, variables);
    reader.set_outputs(importer.inline_subgraph(0, arguments_for(graph, reader, op), builder));
  } catch (const Error&) {
    rethrow_within("its parser's expansion");
  }
}

}  // namespace litho::extension
