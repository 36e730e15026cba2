/// What converters usually make of an operator's results. The importer takes their number, types and scales from the
/// file, so whoever writes one has to choose them.
#pragma once

#include <span>
#include <vector>

#include "litho/builder.h"
#include "tflite/model.h"

namespace litho::builder {

/// The outputs of `op`, which has none yet: what is `stated`, and otherwise what is usual. One whose shape is not
/// stated has no elements. `callee` is the subgraph whose outputs it gives, if there is one.
/// Throws `Error` if something has to be stated and is not.
std::vector<TensorInfo> presume_outputs(const Operator& op, std::span<const GraphBuilder::Result> stated,
                                        const SubgraphInfo* callee);

}  // namespace litho::builder
