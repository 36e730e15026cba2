#include "extension/parsers.h"

#include <mutex>
#include <utility>

#include "extension/call.h"
#include "extension/custom_op.h"
#include "extension/expansion.h"
#include "extension/view.h"

namespace litho {
namespace {

using extension::Parsers;

class Registry {
 public:
  /// Never destroyed: at exit, a parser's code may be gone already.
  static Registry& get() {
    static Registry& instance = *new Registry;
    return instance;
  }

  Parsers::ByName snapshot() {
    const std::lock_guard lock(mutex_);
    return parsers_;
  }

  /// A null parser only removes.
  void replace(const std::string& name, std::shared_ptr<const OpParser> parser) {
    Parsers::ByName::node_type replaced;  // It outlives the lock, as its destructor is not ours.
    const std::lock_guard lock(mutex_);
    replaced = parsers_.extract(name);
    if (parser) {
      parsers_.emplace(name, std::move(parser));
    }
  }

 private:
  std::mutex mutex_;
  Parsers::ByName parsers_;
};

}  // namespace

void register_op_parser(std::string_view name, OpParser parser) {
  require(static_cast<bool>(parser), "the parser for {} is an empty function", quote(name));
  Registry::get().replace(std::string(name), std::make_shared<const OpParser>(std::move(parser)));
}

OpParser get_op_parser(std::string_view name) {
  const Parsers::ByName parsers = Registry::get().snapshot();
  const auto found = parsers.find(name);
  return found != parsers.end() ? *found->second : OpParser();
}

void unregister_op_parser(std::string_view name) { Registry::get().replace(std::string(name), nullptr); }

namespace extension {

Parsers::Parsers() : parsers_(Registry::get().snapshot()) {}

bool Parsers::apply_to(const tflite::Model& file) const {
  const auto has_parser = [&](const OperatorInfo& op) { return parsers_.contains(op.name); };
  return std::ranges::any_of(file.subgraphs, [&](const SubgraphInfo& subgraph) {
    return std::ranges::any_of(subgraph.operators, has_parser);
  });
}

bool Parsers::take(importer::OpReader& reader, int index) {
  const auto found = parsers_.find(reader.scope().subgraph().operators[index].name);
  if (found == parsers_.end()) {
    return false;
  }
  const Operator op = view_of(reader, index);
  std::variant<Model, CustomOp> meaning = call("its parser", *found->second, op);
  if (const auto* expansion = std::get_if<Model>(&meaning)) {
    Parsers others = *this;  // So no expansion is endless.
    others.parsers_.erase(op.name);
    add_expansion(reader, op, *expansion, others);
  } else {
    add_custom_op(reader, op, std::get<CustomOp>(std::move(meaning)));
  }
  return true;
}

}  // namespace extension
}  // namespace litho
