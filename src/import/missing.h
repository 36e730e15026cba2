#pragma once

#include <string>
#include <string_view>

#include "litho/model.h"

namespace litho::importer {

struct Explanation {
  std::string_view reason;  ///< What the operator is.
  std::string_view hint;    ///< What its user can do about it.

  /// Both, as the importer's refusal has them.
  std::string text() const;
};

/// For an operator that has no parser.
Explanation explain_missing(const OperatorInfo& op);

}  // namespace litho::importer
