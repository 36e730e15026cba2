#pragma once

#include <vector>

#include "backends/gpu/draft.h"
#include "backends/gpu/schedule.h"
#include "base/function_ref.h"

namespace litho::gpu {

/// The type of the tensor that holds a value. Refuses one that none can hold.
ir::TensorType storage_type(const ir::TensorType& type);

/// Adds the passes of one node to a schedule. Whatever cannot be done is refused with `refuse`.
class Builder {
 public:
  /// `inputs` has the tensor for each of `in`. A trial only finds whether the node can be lowered, and fills no table.
  Builder(Schedule& schedule, ir::Operands in, ir::Operands out, std::vector<TensorId> inputs, bool is_trial);

  const ir::Node& node() const { return *schedule_.layers.back().node; }
  /// The primitive's own operands, without those of the tail.
  ir::Operands in() const;
  const ir::TensorType& result_type(int position = 0) const { return out_[position]; }

  /// If it is empty, a few zeros stand in for it.
  Array input(int position);
  /// Refuses an operand that comes only at run time.
  const ir::Tensor& constant(int position) const;

  /// A constant whose elements are `element(0)`, `element(1)` and so on.
  template <typename T>
  Array table(const Shape& shape, FunctionRef<T(std::int64_t)> element) {
    const Array array = zeros({kDTypeOf<T>, shape});
    for (std::int64_t i = 0, count = is_trial_ ? 0 : array.elements(); i < count; ++i) {
      array.write<T>()[i] = element(i);
    }
    return array;
  }
  Array table_of(const PerAxis& values);

  /// Adds the pass, unless its result is empty.
  Array emit(Draft draft);
  void check(const Array& findings, std::function<void(std::span<const std::int32_t>)> verify);

  /// The array must be one that `emit` gave.
  void set_result(const Array& array, int position = 0);
  /// -1 for a result that was not set, or is empty.
  TensorId result(int position) const { return results_[position]; }

 private:
  Array zeros(const ir::TensorType& type);

  Schedule& schedule_;
  ir::Operands in_;
  ir::Operands out_;
  std::vector<TensorId> inputs_;
  std::vector<TensorId> results_;
  bool is_trial_;
};

}  // namespace litho::gpu
