#pragma once

#include "ir/foreign.h"
#include "plan/backend.h"

namespace litho::plan {

/// What every `ir::Foreign` holds. Its backend was settled on import, and no other is asked.
class BoundOp : public ir::ForeignOp {
 public:
  virtual const Backend& backend() const = 0;

  /// Null unless the node is foreign.
  static const BoundOp* of(const ir::Node& node) {
    const auto* foreign = node.op.as<ir::Foreign>();
    return foreign != nullptr ? static_cast<const BoundOp*>(foreign->op.get()) : nullptr;
  }
};

}  // namespace litho::plan
