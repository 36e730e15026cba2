#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "plan/backend.h"

namespace litho::cpu {

/// A kernel's weights in the layout that it reads. Constant ones are packed once and shared by all sessions
/// of the model. Others are packed into scratch at each run.
class PackedWeights {
 public:
  using Pack = std::function<void(const std::byte* stored, std::byte* packed)>;

  PackedWeights() = default;
  /// `layout` names all that `pack` depends on, bar the data.
  PackedWeights(const ir::Tensor& weights, std::string layout, std::size_t bytes, Pack pack, plan::Resources& resources)
      : pack_(std::move(pack)) {
    if (!weights.has_data()) {
      resources.scratch.reserve_shared(bytes);
      return;
    }
    shared_ = resources.weights.get(weights.data, std::move(layout), [&] {
      Buffer packed(bytes);
      pack_(weights.data, packed.data());
      resources.weights.release({weights.data, weights.bytes()});
      return packed;
    });
  }

  /// Null if the weights come at run time.
  const std::byte* constant() const { return shared_ ? shared_->data() : nullptr; }

  const std::byte* for_run(const ir::Tensor& weights, plan::Resources& resources) const {
    if (shared_) {
      return shared_->data();
    }
    pack_(weights.data, resources.scratch.shared());
    return resources.scratch.shared();
  }

 private:
  Pack pack_;
  std::shared_ptr<const Buffer> shared_;
};

}  // namespace litho::cpu
