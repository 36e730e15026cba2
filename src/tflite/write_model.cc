#include "tflite/write_model.h"

#include <flatbuffers/reflection.h>
#include <schema_generated.h>

#include <map>
#include <tuple>

#include "base/error.h"
#include "tflite/flatbuffer.h"
#include "tflite/option_tables.h"

namespace litho::tflite {
namespace {

using flatbuffers::Offset;

std::uint8_t tag_in(const char* union_name, const reflection::Object* table) {
  for (const reflection::EnumVal* member : *binary_schema().enums()->LookupByKey(union_name)->values()) {
    if (member->value() != 0 && binary_schema().objects()->Get(member->union_type()->index()) == table) {
      return static_cast<std::uint8_t>(member->value());
    }
  }
  return 0;
}

class Writer {
 public:
  std::vector<std::byte> write(const Model& model) && {
    buffers_.push_back(schema::CreateBuffer(out_));
    std::vector<Offset<schema::Subgraph>> subgraphs(model.subgraphs.size());
    for (std::size_t index = 0; index < subgraphs.size(); ++index) {
      subgraphs[index] = write_subgraph(model.subgraphs[index], model.details[index]);
    }
    const auto codes = list(codes_);
    const auto graphs = list(subgraphs);
    const auto description = text(model.description);
    schema::FinishModelBuffer(out_,
                              schema::CreateModel(out_, kSchemaVersion, codes, graphs, description, list(buffers_)));
    const auto bytes = std::as_bytes(std::span(out_.GetBufferPointer(), out_.GetSize()));
    return {bytes.begin(), bytes.end()};
  }

 private:
  /// FlatBuffers aborts when it passes its limit. The margin is for the fields of a table.
  void make_room(std::size_t bytes) {
    constexpr std::size_t kMargin = 1024;
    require(out_.GetSize() + bytes + kMargin < FLATBUFFERS_MAX_BUFFER_SIZE,
            "the model would be larger than 2 GiB, the most that Litho writes");
  }

  template <typename T>
  Offset<flatbuffers::Vector<T>> list(const std::vector<T>& values) {
    make_room(values.size() * sizeof(T));
    return out_.CreateVector(values);
  }

  template <typename To, typename From>
  Offset<flatbuffers::Vector<To>> list_of(const std::vector<From>& values) {
    return list(std::vector<To>(values.begin(), values.end()));
  }

  Offset<flatbuffers::String> text(const std::string& value) {
    make_room(value.size());
    return out_.CreateString(value);
  }

  /// Kernels read a constant where it lies.
  Offset<flatbuffers::Vector<std::uint8_t>> aligned_bytes(std::span<const std::byte> bytes) {
    constexpr std::size_t kDataAlignment = 16;
    if (bytes.empty()) {
      return {};
    }
    make_room(bytes.size());
    out_.ForceVectorAlignment(bytes.size(), 1, kDataAlignment);
    return out_.CreateVector(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }

  Offset<schema::Subgraph> write_subgraph(const SubgraphInfo& graph, const SubgraphDetails& details) {
    std::vector<Offset<schema::Tensor>> tensors(graph.tensors.size());
    for (std::size_t index = 0; index < tensors.size(); ++index) {
      tensors[index] = write_tensor(graph.tensors[index], details.tensors[index]);
    }
    std::vector<Offset<schema::Operator>> operators(graph.operators.size());
    for (std::size_t index = 0; index < operators.size(); ++index) {
      operators[index] = write_operator(graph.operators[index], details.operators[index]);
    }
    // Braces fix the order of evaluation, and so the bytes, whatever the compiler.
    const auto [all, inputs, outputs, steps, name] =
        std::tuple{list(tensors), list(graph.inputs), list(graph.outputs), list(operators), text(graph.name)};
    return schema::CreateSubgraph(out_, all, inputs, outputs, steps, name);
  }

  Offset<schema::Tensor> write_tensor(const TensorInfo& tensor, const TensorDetails& details) {
    std::uint32_t buffer = 0;
    if (!tensor.data.empty()) {
      buffer = buffers_.size();
      buffers_.push_back(schema::CreateBuffer(out_, aligned_bytes(tensor.data)));
    }
    Offset<schema::Quantization> quantization;
    if (const Quantization& given = tensor.quantization; !given.scales.empty()) {
      const auto scales = list(given.scales);
      quantization = schema::CreateQuantization(out_, scales, list(given.zero_points),
                                                schema::QuantizationDetails::NONE, {}, given.axis);
    }
    const auto shape = list_of<std::int32_t>(tensor.shape);
    const auto signature = tensor.shape_signature != tensor.shape ? list_of<std::int32_t>(tensor.shape_signature) : 0;
    return schema::CreateTensor(out_, shape, static_cast<std::int8_t>(tensor.dtype), buffer, text(tensor.name),
                                quantization, tensor.is_variable, {}, signature, details.has_rank);
  }

  std::uint32_t code_index(const OperatorInfo& op) {
    const auto [entry, is_new] = code_indices_.try_emplace({op.name, op.is_custom, op.version}, codes_.size());
    if (is_new) {
      const auto code = static_cast<int>(std::ranges::find(builtin_names(), op.is_custom ? "CUSTOM" : op.name) -
                                         builtin_names().begin());
      const int short_code =
          std::min(code, static_cast<int>(schema::BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES));
      codes_.push_back(schema::CreateOperatorCode(out_, static_cast<std::int8_t>(short_code),
                                                  op.is_custom ? text(op.name) : 0, op.version, code));
    }
    return entry->second;
  }

  Offset<schema::Operator> write_operator(const OperatorInfo& op, const OperatorDetails& details) {
    const reflection::Object* table = op.is_custom ? nullptr : options_table(op.name);
    const Offset<void> options = table != nullptr ? write_options(op.name, details.options) : 0;
    const std::uint8_t tag = tag_in("litho.tflite.schema.BuiltinOptions", table);
    const std::uint8_t later_tag = tag_in("litho.tflite.schema.BuiltinOptions2", table);
    const auto [code, inputs, outputs, custom_options, intermediates] =
        std::tuple{code_index(op), list(op.inputs), list(op.outputs), aligned_bytes(details.custom_options),
                   details.intermediates.empty() ? 0 : list(details.intermediates)};
    return schema::CreateOperator(out_, code, inputs, outputs, static_cast<schema::BuiltinOptions>(tag),
                                  tag != 0 ? options : 0, custom_options, intermediates, 0, 0,
                                  static_cast<schema::BuiltinOptions2>(later_tag), later_tag != 0 ? options : 0);
  }

  /// What a table points to comes before it. Null for an option that lies in the table itself.
  Offset<void> write_outside(const OptionSpec& spec, const Options& options) {
    if (spec.field->type()->base_type() == reflection::String) {
      return text(options.text(spec.name)).Union();
    }
    switch (spec.field->type()->element()) {
      case reflection::Bool: return list_of<std::uint8_t>(options.integers(spec.name)).Union();
      case reflection::Int:
      case reflection::UInt: return list_of<std::int32_t>(options.integers(spec.name)).Union();
      case reflection::Long: return list(options.integers(spec.name)).Union();
      case reflection::Float: return list_of<float>(options.reals(spec.name)).Union();
      case reflection::UByte: {
        const std::string bytes = options.text(spec.name);
        return list(std::vector<std::uint8_t>(bytes.begin(), bytes.end())).Union();
      }
      default: return {};
    }
  }

  Offset<void> write_options(std::string_view op, const Options& options) {
    const std::span<const OptionSpec> specs = option_specs(op);
    std::vector<Offset<void>> outside;
    for (const OptionSpec& spec : specs) {
      outside.push_back(write_outside(spec, options));
    }
    const flatbuffers::uoffset_t start = out_.StartTable();
    for (std::size_t i = 0; i < specs.size(); ++i) {
      const flatbuffers::voffset_t slot = specs[i].field->offset();
      const std::int64_t number = options.integer(specs[i].name);
      switch (specs[i].field->type()->base_type()) {
        case reflection::Bool:
        case reflection::Byte: out_.AddElement(slot, static_cast<std::int8_t>(number)); break;
        case reflection::Int:
        case reflection::UInt: out_.AddElement(slot, static_cast<std::int32_t>(number)); break;
        case reflection::Long: out_.AddElement(slot, number); break;
        case reflection::Float: out_.AddElement(slot, options.real(specs[i].name)); break;
        default: out_.AddOffset(slot, outside[i]);
      }
    }
    return out_.EndTable(start);
  }

  flatbuffers::FlatBufferBuilder out_;
  std::vector<Offset<schema::Buffer>> buffers_;
  std::vector<Offset<schema::OperatorCode>> codes_;
  std::map<std::tuple<std::string, bool, int>, std::uint32_t> code_indices_;
};

}  // namespace

void expect_writable(const Model& model) {
  for (std::size_t index = 0; index < model.subgraphs.size(); ++index) {
    const SubgraphInfo& graph = model.subgraphs[index];
    for (int tensor = 0; tensor < std::ssize(graph.tensors); ++tensor) {
      const TensorDetails& details = model.details[index].tensors[tensor];
      if (details.sparsity || details.blocks || details.has_unknown_scaling) {
        fail("{} is {}, which Litho cannot write", describe_tensor(graph, tensor),
             details.sparsity ? "sparse" : "quantised other than by tensor or channel");
      }
    }
    for (const OperatorInfo& op : graph.operators) {
      if (!op.is_custom) {
        require_builtin(op.name);
      }
    }
  }
}

std::vector<std::byte> write_model(const Model& model) { return Writer().write(model); }

}  // namespace litho::tflite
