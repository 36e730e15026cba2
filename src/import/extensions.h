#pragma once

#include "import/op_reader.h"

namespace litho::importer {

/// Whatever takes operators from the table: registered parsers, and backends from outside.
class Extensions {
 public:
  virtual ~Extensions() = default;

  /// Imports the operator of that index as a parser would. If it does nothing, it gives false.
  virtual bool take(OpReader& reader, int index) = 0;
};

}  // namespace litho::importer
