#pragma once

#include <cstdint>

#include "ir/tensor.h"

namespace litho::ir {

/// All that the IR knows of a `Foreign` primitive.
class ForeignOp {
 public:
  virtual ~ForeignOp() = default;

  virtual Types infer(Operands in) const = 0;
  virtual std::int64_t macs() const = 0;
};

}  // namespace litho::ir
