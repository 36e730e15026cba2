/// From file operators to primitives.
#pragma once

#include <optional>
#include <span>

#include "ir/builder.h"
#include "litho/session.h"
#include "tflite/model.h"

namespace litho::importer {

class Extensions;

struct Settings {
  Rounding rounding = Rounding::LiteRT;
  ir::Evaluator evaluate = nullptr;
  std::span<const int> keep_tensors;  ///< Tensors of the entry point, to be further outputs after its own.
  Extensions* extensions = nullptr;   ///< Offered each operator before the table is.
  /// If the file is the expansion of an operator of another, that operator. It is the origin of every node.
  std::optional<ir::Origin> expanded;
};

/// A subgraph for the given shapes of its inputs. An operator that Litho lacks becomes a stand-in.
/// Throws `Error`, naming the operator, if the model is not valid for those shapes.
ir::Graph import_graph(const tflite::Model& file, int subgraph, std::span<const Dims> input_shapes,
                       const Settings& settings);

}  // namespace litho::importer
