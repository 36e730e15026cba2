#include "litho/builder.h"

#include <utility>

#include "backends/reference/backend.h"
#include "builder/conventions.h"
#include "import/calls.h"
#include "import/inference.h"
#include "runtime/model_impl.h"
#include "tflite/elements.h"
#include "tflite/flexbuffer.h"
#include "tflite/named_options.h"
#include "tflite/single_operator.h"
#include "tflite/write_model.h"

namespace litho {
namespace {

using importer::Knowledge;
using Result = GraphBuilder::Result;

/// Calls `function` on each index of a subgraph among an operator's options, and gives the options as it left them.
template <typename Function>
tflite::Options visit_subgraphs(const OperatorInfo& op, const tflite::Options& options, Function function) {
  tflite::Options result;
  for (auto [name, value] : options.entries()) {
    const auto holds_subgraphs = [&key = name](const tflite::OptionSpec& spec) {
      return spec.holds_subgraphs && spec.name == key;
    };
    if (std::ranges::any_of(tflite::option_specs(op.name, op.is_custom), holds_subgraphs)) {
      if (auto* indices = std::get_if<std::vector<std::int64_t>>(&value)) {
        std::ranges::for_each(*indices, [&, &key = name](std::int64_t& index) { function(key, index); });
      } else {
        function(name, std::get<std::int64_t>(value));
      }
    }
    result.set(name, std::move(value));
  }
  return result;
}

/// LiteRT trusts these options, where Litho goes by the tensors.
void expect_options_agree(const Operator& op, const tflite::Options& options) {
  for (const char* name : {"values_count", "num", "num_splits", "output_type", "out_type", "idx_out_type"}) {
    if (!op.is_custom && op.options.contains(name)) {
      require(options.integer(name) == tflite::implied_option(name, op), "{} disagrees with its {}", name,
              name == std::string_view("values_count") ? "inputs" : "outputs");
    }
  }
}

/// Gives a result its shape, and narrows what is known of it to what was stated.
void settle_shape(TensorInfo& tensor, const std::optional<Dims>& stated, Knowledge& known) {
  if (stated) {
    const Shape shape(*stated);
    require(known.now.rank_is_guess || compatible(known.now.shape, shape), "it has the shape {}, not {} as stated",
            known.now.shape, shape);
    for (ir::Value* value : {&known.now, &known.always}) {
      if (std::exchange(value->rank_is_guess, false) || value->rank() != shape.rank()) {
        value->shape = shape;
      }
      for (int axis = 0; axis < shape.rank(); ++axis) {
        value->shape[axis] = value->shape[axis] == kUnknown ? shape[axis] : value->shape[axis];
      }
    }
  }
  tensor.shape.assign(known.now.shape.begin(), known.now.shape.end());
  tensor.shape_signature = tensor.shape;
  for (int axis = 0; axis < known.now.rank(); ++axis) {
    if (known.always.rank() != known.now.rank() || known.always.shape[axis] != known.now.shape[axis]) {
      tensor.shape_signature[axis] = kUnknown;
    }
  }
}

}  // namespace

struct GraphBuilder::Impl {
  /// An operator that has passed every check, as a model of its own.
  struct Checked {
    tflite::Model alone;
    std::vector<Knowledge> results;
  };

  const TensorInfo& tensor(int index) const {
    require(index >= 0 && index < std::ssize(main.tensors), "tensor index {} is out of range: there are {}", index,
            main.tensors.size());
    return main.tensors[index];
  }

  int push(TensorInfo info, Knowledge knowledge, std::string_view kind) {
    const int index = static_cast<int>(main.tensors.size());
    if (info.name.empty()) {
      info.name = fmt::format("{}_{}", kind, index);
    }
    main.tensors.push_back(std::move(info));
    details.tensors.push_back({.has_rank = !knowledge.now.rank_is_guess});
    known.push_back(std::move(knowledge));
    return index;
  }

  std::span<const std::byte> keep(SharedBytes bytes) {
    owners.push_back(std::move(bytes.owner));
    return bytes.bytes;
  }

  /// The subgraph whose outputs are the operator's. Fails on an index that `add_subgraph` did not give.
  const SubgraphInfo* find_callee(const Operator& op, bool& calls) const {
    const SubgraphInfo* callee = nullptr;
    visit_subgraphs({op.name, op.is_custom}, tflite::numbered_options(op), [&](const std::string& name, auto index) {
      require(op.options.contains(name), "it needs the option {}", name);
      require(index > 0 && index < std::ssize(callees.subgraphs), "{} is {}, which is no subgraph that was added", name,
              index);
      calls = true;
      const bool gives_outputs = op.name == "IF" || op.name == "STABLEHLO_CASE" || op.name == "STABLEHLO_COMPOSITE" ||
                                 (op.name.ends_with("WHILE") && name == "body_subgraph_index");
      callee = gives_outputs ? &callees.subgraphs[index] : callee;
    });
    return callee;
  }

  Operator describe(const Step& step) const {
    Operator op = {.name = step.name,
                   .options = step.options,
                   .is_custom = step.is_custom || tflite::is_litho_operator(step.name),
                   .custom_options = step.custom_options,
                   .intermediates = step.intermediates};
    if (op.is_custom && !op.custom_options.empty() && !op.options.empty()) {
      require(tflite::named_options({op.name, true}, tflite::read_flexbuffer(op.custom_options)) == op.options,
              "give its options by name or as custom options, not both");
    }
    for (const int index : step.inputs) {
      op.inputs.push_back(index == kOmitted ? std::nullopt : std::optional(tensor(index)));
    }
    return op;
  }

  std::vector<Knowledge> infer(const tflite::Model& alone, const Step& step, bool calls) {
    std::vector<Knowledge> operands;
    for (const int index : step.inputs) {
      if (index != kOmitted && !tensor(index).is_constant && !tensor(index).is_variable) {
        operands.push_back(known[index]);
      }
    }
    if (calls) {
      callees.subgraphs[0] = alone.subgraphs[0];
      callees.details[0] = alone.details[0];
      importer::count_called_operators(callees, 0);  // For its limits: a subgraph may come from any file.
    }
    try {
      return importer::infer(calls ? callees : alone, operands, reference::evaluate_pure);
    } catch (const UnsupportedError& refusal) {
      const auto is_whole = [](const Result& result) { return result.dtype && result.shape; };
      if (step.outputs.empty() || !std::ranges::all_of(step.outputs, is_whole)) {
        refuse("{}; to add it all the same, state the type and shape of each result", refusal.what());
      }
    }
    std::vector<Knowledge> stated;
    for (const int index : alone.subgraphs[0].outputs) {
      stated.push_back(Knowledge::of(alone.subgraphs[0].tensors[index]));
    }
    return stated;
  }

  Checked check(const Step& step) {
    Operator op = describe(step);
    bool calls = false;
    const SubgraphInfo* callee = find_callee(op, calls);
    op.outputs = builder::presume_outputs(op, step.outputs, callee);
    Checked checked = {tflite::single_operator_model(op)};
    expect_options_agree(op, checked.alone.details[0].operators[0].options);
    checked.results = infer(checked.alone, step, calls);

    SubgraphInfo& graph = checked.alone.subgraphs[0];
    for (std::size_t position = 0; position < graph.outputs.size(); ++position) {
      try {
        TensorInfo& output = graph.tensors[graph.outputs[position]];
        settle_shape(output, step.outputs.empty() ? std::nullopt : step.outputs[position].shape,
                     checked.results[position]);
        output = tflite::completed(output);
      } catch (const Error&) {
        rethrow_within(fmt::format("output {}", position));
      }
    }
    tflite::OperatorDetails& stored = checked.alone.details[0].operators[0];
    if (op.is_custom) {
      const bool by_name = op.custom_options.empty() && !stored.options.entries().empty();
      stored.custom_options = keep(
          SharedBytes::adopt(by_name ? tflite::write_flexbuffer(stored.options) : Buffer::copy_of(op.custom_options)));
    }
    return checked;
  }

  std::vector<int> append(const Step& step, Checked checked) {
    SubgraphInfo& graph = checked.alone.subgraphs[0];
    OperatorInfo op = std::move(graph.operators[0]);
    tflite::OperatorDetails stored = std::move(checked.alone.details[0].operators[0]);
    op.inputs = step.inputs;
    op.version = !op.is_custom && op.name == "BROADCAST_TO" ? 2 : 1;  // The first that LiteRT has.
    for (std::size_t position = 0; position < op.outputs.size(); ++position) {
      op.outputs[position] = push(graph.tensors[op.outputs[position]], checked.results[position], op.name);
    }
    for (int& index : stored.intermediates) {
      TensorInfo& intermediate = graph.tensors[index];
      intermediate.data = {};
      index = push(intermediate, Knowledge::of(intermediate), "intermediate");
    }
    details.operators.push_back(std::move(stored));
    return main.operators.emplace_back(std::move(op)).outputs;
  }

  SubgraphInfo main = {"main"};
  tflite::SubgraphDetails details;
  std::vector<Knowledge> known;  ///< For each tensor of `main`.
  /// The subgraphs that were added. In the place of the main one is the last operator that called any.
  tflite::Model callees = {.subgraphs = {{}}, .details = {{}}};
  std::vector<std::shared_ptr<const void>> owners;  ///< Of the bytes that all of these refer to.
};

GraphBuilder::GraphBuilder() : impl_(std::make_unique<Impl>()) {}
GraphBuilder::GraphBuilder(GraphBuilder&&) noexcept = default;
GraphBuilder& GraphBuilder::operator=(GraphBuilder&&) noexcept = default;
GraphBuilder::~GraphBuilder() = default;

int GraphBuilder::add_tensor(const TensorInfo& tensor) {
  TensorInfo info;
  try {
    info = tflite::completed(tensor);
    if (info.dtype == DType::String && !info.data.empty()) {
      tflite::read_elements(info, {});
    }
    require(!info.is_constant || !info.data.empty() || element_count(Shape(info.shape)) == 0,
            "it is a constant, and has no data");
    if (!info.data.empty()) {
      info.data = impl_->keep(SharedBytes::adopt(Buffer::copy_of(info.data)));
    }
  } catch (const Error&) {
    rethrow_within(
        fmt::format("tensor {}{}", impl_->main.tensors.size(), tensor.name.empty() ? "" : " " + quote(tensor.name)));
  }
  if (info.is_constant || info.is_variable) {
    return impl_->push(info, Knowledge::of(info), info.is_constant ? "constant" : "variable");
  }
  return impl_->main.inputs.emplace_back(impl_->push(info, Knowledge::of(info), "input"));
}

std::vector<int> GraphBuilder::add(const Step& step) {
  const OperatorInfo kind = {step.name, step.is_custom || tflite::is_litho_operator(step.name)};
  if (!kind.is_custom) {
    tflite::require_builtin(kind.name);
  }
  try {
    return impl_->append(step, impl_->check(step));
  } catch (const Error&) {
    rethrow_within(fmt::format("operator {} ({})", impl_->main.operators.size(), tflite::describe_kind(kind)));
  }
}

int GraphBuilder::add(const std::string& name, const std::vector<int>& inputs, const OperatorOptions& options,
                      const Result& output) {
  return add({name, inputs, options, {output}})[0];
}

int GraphBuilder::add_subgraph(const Model& model) {
  tflite::Model added = ModelAccess::of(model).file;
  tflite::Model& callees = impl_->callees;
  const int first = static_cast<int>(callees.subgraphs.size());
  try {
    tflite::expect_writable(added);
    for (std::size_t graph = 0; graph < added.subgraphs.size(); ++graph) {
      for (std::size_t op = 0; op < added.subgraphs[graph].operators.size(); ++op) {
        tflite::Options& options = added.details[graph].operators[op].options;
        options = visit_subgraphs(
            added.subgraphs[graph].operators[op], options, [&](const std::string& name, std::int64_t& index) {
              require(index >= 0 && index < std::ssize(added.subgraphs), "{} is {}, and there are {} subgraphs", name,
                      index, added.subgraphs.size());
              index += first;
            });
      }
    }
  } catch (const Error&) {
    rethrow_within(ModelAccess::of(model).name);
  }
  impl_->keep(added.file);
  added.subgraphs[0].name = fmt::format("subgraph_{}", first);
  std::ranges::move(added.subgraphs, std::back_inserter(callees.subgraphs));
  std::ranges::move(added.details, std::back_inserter(callees.details));
  return first;
}

const TensorInfo& GraphBuilder::tensor(int index) const { return impl_->tensor(index); }

Model GraphBuilder::build(const std::vector<int>& outputs) const {
  for (const int index : outputs) {
    tensor(index);
  }
  tflite::Model model = impl_->callees;
  model.description = "Built with Litho";
  model.subgraphs[0] = impl_->main;
  model.subgraphs[0].outputs = outputs;
  model.details[0] = impl_->details;
  return Model::from_bytes(tflite::write_model(model));
}

}  // namespace litho
