#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "litho/export.h"
#include "litho/model.h"
#include "litho/operator.h"

namespace litho {

/// Makes a model out of file operators. A tensor is known by its index, which it keeps in the model.
///
/// Every member copies what it is given. On a mistake it throws `Error`, and leaves the builder as it was.
class LITHO_API GraphBuilder {
 public:
  /// In place of an optional input.
  static constexpr int kOmitted = -1;

  /// What the caller states of an operator's result. The rest is inferred.
  struct Result {
    std::string name;
    std::optional<DType> dtype;
    std::optional<Dims> shape;  ///< -1 is a size that is left open.
    Quantization quantization;
  };

  /// An `Operator` whose inputs are tensors of this graph.
  struct Step {
    std::string name;
    std::vector<int> inputs;
    OperatorOptions options;
    std::vector<Result> outputs;  ///< None, or one for each.
    bool is_custom = false;
    std::span<const std::byte> custom_options;  ///< If there are none, `options` is stored as a FlexBuffer map.
    std::vector<TensorInfo> intermediates;
  };

  GraphBuilder();
  GraphBuilder(GraphBuilder&&) noexcept;
  GraphBuilder& operator=(GraphBuilder&&) noexcept;
  ~GraphBuilder();

  /// Adds a constant if it has `data`, a variable if it `is_variable`, and otherwise the model's next input.
  /// A size of -1 is left open, and is 1 until the input is resized.
  int add_tensor(const TensorInfo& tensor);

  /// Adds an operator, and gives its outputs. Those of an operator that Litho cannot run must be stated in full.
  std::vector<int> add(const Step& step);
  /// The same, for an operator with one output.
  int add(const std::string& name, const std::vector<int>& inputs, const OperatorOptions& options = {},
          const Result& output = {});

  /// Makes a model's main graph a subgraph of this one. Gives its index, for an option such as "body_subgraph_index".
  int add_subgraph(const Model& model);

  /// The reference lasts until the next change to the builder.
  const TensorInfo& tensor(int index) const;

  /// Writes a `.tflite` file in memory. The builder can go on.
  Model build(const std::vector<int>& outputs) const;

 private:
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace litho
