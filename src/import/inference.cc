#include "import/inference.h"

#include "import/table.h"
#include "tflite/elements.h"

namespace litho::importer {
namespace {

/// Enough for any list of sizes or bounds. Weights are not worth keeping twice.
constexpr std::size_t kMaxKeptBytes = 4096;

std::vector<ir::Value> import_alone(const tflite::Model& model, std::span<const Knowledge> operands,
                                    ir::Evaluator evaluate, ir::Value Knowledge::* which) {
  Variables variables(model);
  Importer importer(model, {.evaluate = evaluate}, variables);
  ir::Builder b(evaluate);
  Scope scope(importer, 0, b);
  const SubgraphInfo& graph = model.subgraphs[0];
  for (std::size_t position = 0; position < operands.size(); ++position) {
    const ir::Value& operand = operands[position].*which;
    scope.write(graph.inputs[position], operand.has_data() ? b.constant(operand) : b.input(operand));
  }
  const OperatorInfo& op = graph.operators[0];
  if (op.is_custom && std::ranges::count(operator_table(), op.name, &Row::name) == 0) {
    refuse("it is not one of Litho's own");
  }
  OpReader reader(scope, 0);
  find_parser(op)(reader, b);
  reader.expect_all_outputs_set();

  std::vector<ir::Value> results;
  for (const int tensor : graph.outputs) {
    const ir::Value& value = b[scope.read(tensor)];
    const bool keep = value.has_data() && value.bytes() <= kMaxKeptBytes;
    results.push_back(keep ? value : ir::Value{{static_cast<const ir::TensorType&>(value)}});
  }
  return results;
}

bool is_settled(const Knowledge& tensor) {
  return static_cast<const ir::TensorType&>(tensor.now) == tensor.always && tensor.now.data == tensor.always.data;
}

}  // namespace

Knowledge Knowledge::of(const TensorInfo& tensor) {
  const DType dtype = tflite::unpacked(tensor.dtype);
  return {{{{dtype, Shape(tensor.shape)}}}, {{{dtype, Shape(tensor.shape_signature)}}}};
}

std::vector<Knowledge> infer(const tflite::Model& model, std::span<const Knowledge> operands, ir::Evaluator evaluate) {
  const bool settled = std::ranges::all_of(operands, is_settled);
  std::vector<ir::Value> now;
  std::vector<ir::Value> always;
  try {
    now = import_alone(model, operands, evaluate, &Knowledge::now);
  } catch (const Error&) {
    if (settled) {
      throw;
    }
    // It may be valid only once it is resized.
    now = always = import_alone(model, operands, evaluate, &Knowledge::always);
  }
  try {
    if (always.empty()) {
      always = settled ? now : import_alone(model, operands, evaluate, &Knowledge::always);
    }
  } catch (const Error&) {
    // It needs to know its operands' sizes, as it will when it runs.
    for (const ir::Value& result : now) {
      always.push_back({{ir::TensorType::of_unknown_shape(result.dtype, result.rank())}});
    }
  }
  std::vector<Knowledge> results(now.size());
  for (std::size_t position = 0; position < now.size(); ++position) {
    results[position] = {now[position], always[position]};
  }
  return results;
}

}  // namespace litho::importer
