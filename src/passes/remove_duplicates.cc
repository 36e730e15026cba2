#include <memory_resource>
#include <unordered_map>

#include "passes/match.h"
#include "passes/passes.h"
#include "passes/views.h"

namespace litho::passes {
namespace {

/// Enough for sizes, axes, bounds and scalars. Weights are not read, so that their pages stay untouched.
constexpr std::size_t kMaxConstantBytes = 128;

/// The bytes of all that a value depends on. Values with equal keys are equal.
class Key {
 public:
  void start(const ir::TensorType& type) {
    bytes_.clear();
    add(type.dtype, type.shape);
  }

  /// Numbers, enumerations and lists of them.
  template <typename... Fields>
  void add(const Fields&... fields) {
    (add_one(fields), ...);
  }
  const std::string& bytes() const { return bytes_; }

 private:
  template <typename Field>
  void add_one(const Field& field) {
    if constexpr (std::is_scalar_v<Field>) {
      bytes_.append(reinterpret_cast<const char*>(&field), sizeof field);
    } else {
      const auto bytes = std::as_bytes(std::span(field));
      add_one(bytes.size());
      bytes_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    }
  }

  std::string bytes_;
};

/// The first value with each key. In a large graph, freeing each entry or rehashing would miss the cache at every step.
class Firsts {
 public:
  explicit Firsts(std::size_t expected) : values_(expected, &memory_) {}

  ValueId& find_or_add(const Key& key, ValueId id) {
    return values_.try_emplace(std::pmr::string(key.bytes(), &memory_), id).first->second;
  }

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::pmr::string, ValueId> values_;
};

/// Adds the attributes that the result's type does not tell. False for a primitive that is not merged: converters
/// leave no two equal products, and their recipes are long.
bool add_attributes(Key& key, const ir::Op& op) {
  if (const auto* unary = op.as<ir::Unary>()) {
    key.add(unary->function, unary->alpha);
  } else if (const auto* binary = op.as<ir::Binary>()) {
    key.add(binary->function);
  } else if (const auto* clamp = op.as<ir::Clamp>()) {
    key.add(clamp->min, clamp->max);
  } else if (const auto* lookup = op.as<ir::Lookup>()) {
    key.add(lookup->table);
  } else if (const auto* compare = op.as<ir::Compare>()) {
    key.add(compare->relation);
  } else if (const auto* concat = op.as<ir::Concat>()) {
    key.add(concat->axis);
  } else if (const auto* pad = op.as<ir::Pad>()) {
    key.add(pad->mode);
  } else if (const auto* reduce = op.as<ir::Reduce>(); reduce != nullptr && !reduce->integer) {
    key.add(reduce->function);
  } else if (const auto* quantize = op.as<ir::Quantize>()) {
    key.add(quantize->quantization.scales, quantize->quantization.zero_points, quantize->quantization.axis);
  } else if (const auto* dequantize = op.as<ir::Dequantize>()) {
    key.add(dequantize->quantization.scales, dequantize->quantization.zero_points, dequantize->quantization.axis);
  } else {
    return op.is<ir::Convert, ir::Select, ir::RoundRows>();
  }
  return true;
}

/// False for a node that is not merged.
bool make_key(Key& key, const Editor& editor, const Node& node) {
  key.start(editor.result(node));
  if (is_alias(&node)) {
    key.add(ir::Reshape::kName, node.inputs[0]);
  } else if (const std::optional<StridedView> view = view_of(editor, &node)) {
    const StridedView walk = simplified(*view);
    key.add(ir::ComposedView::kName, unreshaped(editor, node.inputs[0]), walk.shape, walk.strides, walk.offset);
  } else {
    key.add(node.op.name(), node.inputs);
    return add_attributes(key, node.op);
  }
  return true;
}

}  // namespace

void remove_duplicates(Editor& editor) {
  Firsts constants(editor.node_count());
  Firsts results(editor.node_count());
  Key key;
  editor.rewrite([&](const Node& node) {
    for (int position = 0; position < std::ssize(node.inputs); ++position) {
      const ValueId id = node.inputs[position];
      if (id != ValueId::None && editor[id].has_data() && editor[id].bytes() <= kMaxConstantBytes &&
          editor[id].dtype != DType::String) {
        key.start(editor[id]);
        key.add(std::span(editor[id].data, editor[id].bytes()));
        if (const ValueId first = constants.find_or_add(key, id); first != id) {
          editor.set_input(position, first);
        }
      }
    }
    if (!make_key(key, editor, node)) {
      return ValueId::None;
    }
    // A reshape loses its last reader when that is a view which merges with one of the reshape's source.
    ValueId& first = results.find_or_add(key, node.outputs[0]);
    first = editor.readers(first) > 0 ? first : node.outputs[0];
    return first;
  });
}

}  // namespace litho::passes
