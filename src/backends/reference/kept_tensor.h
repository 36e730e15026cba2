#pragma once

#include <memory>
#include <string>

#include "plan/owned_tensor.h"

namespace litho::reference {

/// A tensor that outlives the run that made it, and so owns the text of its strings too.
class KeptTensor : public plan::OwnedTensor, public std::enable_shared_from_this<KeptTensor> {
 public:
  void keep(const ir::Tensor& other) {
    assign(other);
    if (dtype == DType::String) {
      auto copies =
          std::make_shared<std::vector<std::string>>(read<std::string_view>(), read<std::string_view>() + elements());
      std::ranges::copy(*copies, write<std::string_view>());
      text_ = std::move(copies);
    }
  }

  /// Whoever hands out its strings lends this to the run. Null for numbers.
  const std::shared_ptr<const void>& text() const { return text_; }

 private:
  std::shared_ptr<const void> text_;
};

}  // namespace litho::reference
