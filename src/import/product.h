/// What the parsers of convolutions and matrix products share.
#pragma once

#include <optional>

#include "import/op_reader.h"

namespace litho::importer {

/// A product's operands and arithmetic. With a float input, quantised weights become the real numbers
/// that they stand for.
class Product {
 public:
  /// Where a file operator has the operands.
  struct Positions {
    int input = 0;
    int weights = 1;
    int bias = 2;
  };

  /// How one operator's recipe differs from another's.
  struct Standard {
    /// The scales of the input and the weights are multiplied in float, not in double.
    bool float_scale_product = false;
    /// Sums are scaled in double, not in fixed point.
    bool scales_in_double = false;
    /// Sums of int16 have 64 bits even if the file asks for 32.
    bool always_wide = false;
    /// With a float input, the weights stay integers if they can, and have `scales`.
    bool keeps_integer_weights = false;
  };

  Product(OpReader& op, Builder& b, Positions at, Standard standard);

  /// A quantised product has its activation in its recipe.
  ValueId activate(ValueId result) const;

  ValueId input;
  ValueId weights;
  ValueId bias;
  ValueId scales = ValueId::None;
  std::optional<ir::IntegerProduct> integer;

 private:
  ir::IntegerProduct recipe(Positions at, Standard standard) const;

  OpReader& op_;
  Builder& b_;
};

/// With the recipe that all convolutions have.
Product convolution_product(OpReader& op, Builder& b, Product::Positions at = {});

}  // namespace litho::importer
