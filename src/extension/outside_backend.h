#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "litho/extension.h"
#include "plan/backend.h"

namespace litho::extension {

/// A registered backend. It claims file operators on import, and each becomes a foreign node that is bound to it.
class OutsideBackend final : public plan::Backend {
 public:
  explicit OutsideBackend(litho::Backend backend);

  /// An operator whose operands are all static.
  struct Offer {
    Operator op;
    std::int64_t macs = 0;
    bool is_lacking = false;  ///< Litho cannot import it, so its outputs are only as the file has them.
    bool is_resized = false;  ///< Its inputs have other shapes than in the file.
  };

  /// The primitive must not outlive this.
  std::variant<ir::Foreign, plan::Refusal> claim(const Offer& offer) const;

  const BackendInfo& info() const override { return backend_.info; }
  plan::Lowering lower(const plan::Site& site) const override;
  std::vector<plan::Step> build(std::span<const plan::PlannedNode> partition,
                                plan::Resources& resources) const override;

 private:
  litho::Backend backend_;
  std::string who_;
};

}  // namespace litho::extension
