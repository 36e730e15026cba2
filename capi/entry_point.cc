#include "entry_point.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace litho::capi {
namespace {

bool lists(const std::vector<int>& indices, int index) { return std::ranges::count(indices, index) != 0; }

void expect_whole_bytes(const Tensor& tensor) {
  const DType dtype = tensor.info().dtype;
  require(dtype != DType::Int4 && dtype != DType::UInt4 && dtype != DType::Int2,
          "tensor {} is {}: the C library takes no inputs or outputs narrower than a byte", tensor.index(),
          dtype_name(dtype));
}

}  // namespace

EntryPoint::EntryPoint(Session session, const Reporter& reporter) : session_(std::move(session)) {
  for (const TensorInfo& info : subgraph().tensors) {
    tensors_.emplace_back(info, static_cast<int>(tensors_.size()), reporter);
  }
}

Tensor& EntryPoint::tensor(int index) {
  require(index >= 0 && index < std::ssize(tensors_), "there is no tensor {}: there are {}", index, tensors_.size());
  return tensors_[index];
}

void EntryPoint::resize(int index, const int* sizes, int rank, bool only_open_sizes) {
  require(rank == 0 || (rank > 0 && sizes != nullptr), "the new shape of tensor {} is missing", index);
  const Dims shape(sizes, sizes + rank);
  const std::size_t position = std::ranges::find(subgraph().inputs, index) - subgraph().inputs.begin();
  if (shape == session_.input_shape(position)) {
    return;
  }
  const TensorInfo& info = tensor(index).info();
  const Dims& allowed = info.shape_signature.empty() ? info.shape : info.shape_signature;
  const auto allows = [](std::int64_t stated, std::int64_t size) { return stated == -1 || stated == size; };
  require(!only_open_sizes || std::ranges::equal(allowed, shape, allows),
          "tensor {} cannot become [{}]: only the sizes that are -1 in [{}] may change", index, fmt::join(shape, ","),
          fmt::join(allowed, ","));
  session_.resize_input(position, shape);
  tensor(index).reshape(shape);
  forget_allocation();
}

void EntryPoint::use_memory(int index, TfLiteCustomAllocation memory) {
  require(lists(subgraph().inputs, index) || lists(subgraph().outputs, index),
          "tensor {} is neither an input nor an output, so it cannot have the caller's memory", index);
  require(tensor(index).type != kTfLiteString, "tensor {} holds strings, so it cannot have the caller's memory", index);
  require(memory.data != nullptr, "the memory for tensor {} is null", index);
  callers_memory_[index] = memory;
  forget_allocation();
}

/// The next allocation may free the memory that the outputs point at.
void EntryPoint::forget_allocation() {
  is_allocated_ = false;
  for (const int index : subgraph().outputs) {
    if (!tensor(index).info().is_constant && !lists(subgraph().inputs, index)) {
      tensor(index).drop_data();
    }
  }
}

/// Empty if there is none.
std::span<std::byte> EntryPoint::callers_memory(int index, std::size_t bytes) const {
  const auto found = callers_memory_.find(index);
  if (found == callers_memory_.end()) {
    return {};
  }
  require(found->second.bytes >= bytes, "tensor {} has {} bytes, and the memory for it {}", index, bytes,
          found->second.bytes);
  return {static_cast<std::byte*>(found->second.data), bytes};
}

void EntryPoint::allocate() {
  if (is_allocated_) {
    return;
  }
  session_.prepare();
  for (std::size_t position = 0; position < subgraph().inputs.size(); ++position) {
    Tensor& input = tensor(subgraph().inputs[position]);
    expect_whole_bytes(input);
    if (const std::span<std::byte> memory = callers_memory(input.index(), input.bytes); !memory.empty()) {
      session_.bind_input(position, memory);
    }
    if (const TensorView view = session_.input(position); view.dtype != DType::String) {
      input.show({view.dtype, view.shape, view.bytes});
    }
  }
  for (std::size_t position = 0; position < subgraph().outputs.size(); ++position) {
    const int index = subgraph().outputs[position];
    expect_whole_bytes(tensor(index));
    if (callers_memory_.contains(index) && !lists(subgraph().inputs, index)) {
      const std::size_t bytes = session_.output(position).bytes.size();
      require(bytes > 0, "tensor {} has no bytes until a run, so it cannot have the caller's memory", index);
      session_.bind_output(position, callers_memory(index, bytes));
    }
  }
  show_outputs();
  is_allocated_ = true;
}

void EntryPoint::show_outputs() {
  for (std::size_t position = 0; position < subgraph().outputs.size(); ++position) {
    if (const int index = subgraph().outputs[position]; !lists(subgraph().inputs, index)) {
      tensor(index).show(session_.output(position));
    }
  }
}

void EntryPoint::invoke(std::atomic<bool>& is_cancelled) {
  require(is_allocated_, "the tensors must be allocated before a run, and again after a resize");
  for (std::size_t position = 0; position < subgraph().inputs.size(); ++position) {
    if (const Tensor& input = tensor(subgraph().inputs[position]); input.type == kTfLiteString) {
      session_.resize_input(position, input.shape());
      session_.set_strings(position, input.strings());
    }
  }
  is_cancelled = false;
  try {
    session_.run([&] { return is_cancelled.load(); });
  } catch (...) {
    show_outputs();  // One that grows may have moved.
    throw;
  }
  show_outputs();
}

}  // namespace litho::capi
