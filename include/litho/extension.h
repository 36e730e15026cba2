/// Custom operators, and backends from outside Litho. Every function here is safe to call from any thread.
///
/// An extension is called on the thread that uses the session or the target, with no lock held. A `std::exception`
/// from it becomes an `Error` that names the operator. Any other exception reaches that thread's caller as it is.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "litho/backend.h"
#include "litho/export.h"
#include "litho/model.h"
#include "litho/operator.h"
#include "litho/tensor.h"

namespace litho {

/// Writes every element of the outputs. The views last for the call. A kernel belongs to one session and one set of
/// input shapes, so it may keep scratch memory. It is not called when all its outputs are empty.
using Kernel = std::function<void(std::span<const ConstTensorView> inputs, std::span<const TensorView> outputs)>;

/// The shape of each output of an operator whose input shapes are all known.
using ShapeFunction = std::function<std::vector<Dims>(const Operator&)>;

/// An operator that is computed by its own code. Its outputs have the types that the file gives them.
struct CustomOp {
  /// It gives -1 for a size that depends on data. It is then called again in each run, with every input's `data`.
  ShapeFunction shapes;
  /// It is given all the operator's inputs. The view of one that was left out has no bytes.
  Kernel kernel;
};

/// Says what an operator means: either its expansion, a model from `GraphBuilder` whose inputs are those of the
/// operator that are not constants, or its own code. It throws `UnsupportedError` for a use that it does not cover.
///
/// The operator's inputs have their real shapes, with -1 for a size that depends on data, and its outputs the file's.
/// Its spans last as long as the kernel. A parser may be called more than once for an operator.
using OpParser = std::function<std::variant<Model, CustomOp>(const Operator&)>;

/// Makes `parser` the meaning of every operator of that name, in whatever is built from now on. It takes the place of
/// an earlier parser, and of Litho's own, which the name still means inside the parser's expansions.
LITHO_API void register_op_parser(std::string_view name, OpParser parser);

/// The registered parser, or an empty function.
LITHO_API OpParser get_op_parser(std::string_view name);

/// Does nothing if there is none.
LITHO_API void unregister_op_parser(std::string_view name);

/// Consecutive operators that a backend has claimed, with their real shapes. Its numbers are places in `tensors`.
struct Partition {
  struct Node {
    Operator op;
    int subgraph = 0;  ///< With `index`, where the operator is in the file.
    int index = 0;
    std::vector<int> inputs;  ///< -1 is an optional input that was left out.
    std::vector<int> outputs;
  };

  std::vector<TensorInfo> tensors;  ///< The `data` of a constant lasts as long as the kernel.
  std::vector<Node> nodes;          ///< In the order in which they run.
  std::vector<int> inputs;          ///< The kernel's: what the nodes read from elsewhere, bar constants.
  std::vector<int> outputs;         ///< The kernel's: what is read elsewhere.
};

/// A backend from outside. Several sessions may call its functions at once.
///
/// It is offered no operator that has state, subgraphs, strings or shapes that depend on data.
struct Backend {
  BackendInfo info;
  /// Why it does not run an operator. An empty text claims it.
  std::function<std::string(const Operator&)> refusal;
  /// If it throws, the partition's operators go to the next backend, with a warning.
  std::function<Kernel(const Partition&)> build;
  /// For a claimed operator that Litho lacks. Unset, such an operator runs only at the shapes in the file.
  ShapeFunction shapes;
};

/// Makes a backend known to sessions and targets that are made from now on, in place of an earlier one of its name.
/// Throws `Error` if that is one of Litho's own, or is not made of ASCII letters, digits, '-' and '_'.
LITHO_API void register_backend(Backend backend);

/// Does nothing if there is none. Throws `Error` on one of Litho's own.
LITHO_API void unregister_backend(std::string_view name);

}  // namespace litho
