#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "import/extensions.h"
#include "litho/extension.h"

namespace litho::extension {

/// Imports operators with the parsers that were registered when it was made.
class Parsers final : public importer::Extensions {
 public:
  using ByName = std::map<std::string, std::shared_ptr<const OpParser>, std::less<>>;

  Parsers();

  bool apply_to(const tflite::Model& file) const;
  bool take(importer::OpReader& reader, int index) override;

 private:
  ByName parsers_;
};

}  // namespace litho::extension
