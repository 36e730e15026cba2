#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "litho/export.h"
#include "litho/tensor.h"

namespace litho {

/// A tensor as the file describes it. Names in a model are arbitrary bytes: escape them before showing them.
struct TensorInfo {
  std::string name;
  DType dtype = DType::Float32;
  Dims shape;
  Dims shape_signature;  ///< `shape`, with -1 for each size that the model leaves open.
  Quantization quantization;
  std::span<const std::byte> data;  ///< A constant's bytes as stored, at any alignment. Empty otherwise.
  bool is_constant = false;         ///< Its value is part of the model.
  bool is_variable = false;         ///< It keeps its value from one run to the next.
};

/// An operator as the file describes it.
struct OperatorInfo {
  std::string name;  ///< A builtin's name in the format, such as "CONV_2D", or a custom operator's own.
  bool is_custom = false;
  int version = 1;
  std::vector<int> inputs;  ///< Tensor indices. -1 is an optional input that was left out.
  std::vector<int> outputs;
  std::int64_t macs = 0;  ///< Multiply-accumulates at the shapes stored in the file.
};

struct SubgraphInfo {
  std::string name;
  std::vector<TensorInfo> tensors;
  std::vector<OperatorInfo> operators;
  std::vector<int> inputs;  ///< Tensor indices, in the order that a `Session` uses.
  std::vector<int> outputs;
};

/// A named entry point. Its inputs and outputs may stand in another order than its subgraph's.
struct Signature {
  struct Port {
    std::string name;
    int tensor = 0;
  };
  std::string key;
  int subgraph = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

struct MetadataEntry {
  std::string name;
  std::span<const std::byte> data;
};

/// A verified `.tflite` file. It is immutable, cheap to copy and safe to share between threads.
/// Opening one builds nothing, so it succeeds for models that cannot run.
class LITHO_API Model {
 public:
  /// Maps the file into memory. Throws `Error` if it is not a well-formed model.
  static Model load(const std::filesystem::path& path);

  /// Copies the bytes of a file. Throws `Error` if they are not a well-formed model.
  static Model from_bytes(std::span<const std::byte> bytes);

  /// The whole file.
  std::span<const std::byte> bytes() const;
  const std::string& description() const;
  /// At least one. The first is the main one.
  std::span<const SubgraphInfo> subgraphs() const;
  std::span<const Signature> signatures() const;
  std::span<const MetadataEntry> metadata() const;

  /// Throws `Error`, naming the keys that there are, if none is `key`.
  const Signature& signature(std::string_view key) const;

 private:
  friend struct ModelAccess;
  struct Impl;
  explicit Model(std::shared_ptr<Impl> impl);

  std::shared_ptr<Impl> impl_;
};

}  // namespace litho
