#include "backends/cpu/copy.h"

#include <cstring>
#include <vector>

#include "backends/cpu/axes.h"

namespace litho::cpu {
namespace {

template <Size kSize>
void copy_elements(const Rectangle& from, std::byte* to, Size stride, Size rows, Size columns) {
  // A strip of a transposed source stays in the cache until all of each of its lines has been used.
  constexpr Size kStrip = 32;
  const auto* source = static_cast<const std::byte*>(from.data);
  const Size step = from.step * kSize;
  const Size source_stride = from.stride * kSize;
  const Size strip = std::abs(from.step) > 1 ? kStrip : columns;
  for (Size first = 0; first < columns; first += strip) {
    const Size count = std::min(strip, columns - first);
    for (Size row = 0; row < rows; ++row) {
      const std::byte* next = source + row * source_stride + first * step;
      std::byte* target = to + (row * stride + first) * kSize;
      for (Size column = 0; column < count; ++column) {
        std::memcpy(target + column * kSize, next + column * step, kSize);
      }
    }
  }
}

/// A copy from a strided part of an input to a strided part of the output.
class Copy {
 public:
  Copy(int input, const ir::StridedView& from, const Strides& to_strides, Size to_offset, DType dtype,
       const ThreadPool& threads)
      : input_(input),
        axes_(from.shape, from.strides, to_strides),
        offsets_{from.offset, to_offset},
        element_size_(static_cast<Size>(dtype_size(dtype))) {
    // A transposition takes for its rows the axis along which the source is contiguous.
    for (int axis = 2; axis < axes_.count && std::abs(axes_.columns().strides[0]) > 1; ++axis) {
      if (axes_.axes[axis].strides[0] == 1) {
        std::swap(axes_.axes[1], axes_.axes[axis]);
      }
    }
    // Rows must be contiguous in the output. If the innermost axis is not, it becomes the rows.
    if (axes_.columns().size > 1 && axes_.columns().strides[1] != 1) {
      std::shift_right(axes_.axes.begin(), axes_.axes.begin() + ++axes_.count, 1);
      axes_.axes[0] = {};
    }
    ranges_ = Ranges(threads, element_count(from.shape),
                     axes_.columns().strides[0] == 1 ? static_cast<double>(element_size_) / 12 : 1);
  }

  void run(ir::Operands in, const ir::Tensor& output, ThreadPool& threads) const {
    ranges_.run(threads, [&](Size begin, Size end, int /*thread*/) {
      axes_.for_each_rectangle(begin, end, [&](Size /*step*/, std::array<Size, 2> offsets, Size rows, Size columns) {
        const Rectangle from = {in[input_].data + (offsets_[0] + offsets[0]) * element_size_, axes_.rows().strides[0],
                                axes_.columns().strides[0]};
        copy_rectangle(from, output.data + (offsets_[1] + offsets[1]) * element_size_, axes_.rows().strides[1], rows,
                       columns, element_size_);
      });
    });
  }

 private:
  int input_;
  Axes axes_;
  std::array<Size, 2> offsets_;
  Size element_size_;
  Ranges ranges_;
};

Copy copy_of_view(const ir::Op& op, ir::Operands in, const ThreadPool& threads) {
  const ir::StridedView view = op.visit([&]<typename Primitive>(const Primitive& primitive) -> ir::StridedView {
    if constexpr (ir::View<Primitive>) {
      return primitive.view(in);
    } else {
      LITHO_UNREACHABLE();
    }
  });
  return {0, view, row_major_strides(view.shape), 0, in[0].dtype, threads};
}

std::vector<Copy> copies_of(const ir::Concat& concat, const plan::Site& site, const ThreadPool& threads) {
  const ir::Tensor& output = site.out()[0];
  const Strides strides = row_major_strides(output.shape);
  const int axis = normalize_axis(concat.axis, output.rank());
  std::vector<Copy> copies;
  Size offset = 0;
  for (int part = 0; part < site.in().size(); ++part) {
    const Shape& shape = site.in()[part].shape;
    copies.emplace_back(part, ir::StridedView::whole(shape), strides, offset, output.dtype, threads);
    offset += shape[axis] * strides[axis];
  }
  return copies;
}

/// Peels the borders off the output one axis at a time, which leaves the place of the input.
std::vector<Copy> copies_of(const ir::Pad& /*pad*/, const plan::Site& site, const ThreadPool& threads) {
  const ir::Tensor& input = site.in()[0];
  const Strides strides = row_major_strides(site.out()[0].shape);
  std::vector<Copy> copies;
  Shape remaining = site.out()[0].shape;
  Size offset = 0;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const auto fill = [&](Size start, Size amount) {
      remaining[axis] = amount;
      if (amount > 0) {
        copies.emplace_back(2, ir::StridedView{remaining, Strides::filled(input.rank(), 0)}, strides,
                            offset + start * strides[axis], input.dtype, threads);
      }
    };
    const Size before = site.in()[1].integer(Size{2} * axis);
    fill(0, before);
    fill(before + input.shape[axis], site.in()[1].integer(Size{2} * axis + 1));
    remaining[axis] = input.shape[axis];
    offset += before * strides[axis];
  }
  copies.emplace_back(0, ir::StridedView::whole(input.shape), strides, offset, input.dtype, threads);
  return copies;
}

template <typename Primitive>
class AssembleKernel final : public plan::Kernel {
 public:
  AssembleKernel(const plan::Site& site, plan::Resources& resources)
      : copies_(copies_of(*site.node->op.as<Primitive>(), site, resources.threads)) {}

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    for (const Copy& copy : copies_) {
      copy.run(in, out[0], resources.threads);
    }
  }

 private:
  std::vector<Copy> copies_;
};

class ViewKernel final : public plan::Kernel {
 public:
  ViewKernel(const plan::Site& site, plan::Resources& resources) : op_(site.node->op) {
    const auto known = [](const ir::Tensor* bounds) { return bounds == nullptr || bounds->has_data(); };
    if (std::ranges::all_of(std::span(site.inputs).subspan(1), known)) {
      fixed_ = copy_of_view(op_, site.in(), resources.threads);
    }
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    if (fixed_) {
      fixed_->run(in, out[0], resources.threads);
    } else {
      copy_of_view(op_, in, resources.threads).run(in, out[0], resources.threads);
    }
  }

 private:
  const ir::Op& op_;
  std::optional<Copy> fixed_;
};

}  // namespace

void copy_rectangle(const Rectangle& from, std::byte* to, Size stride, Size rows, Size columns, Size element_size) {
  constexpr Size kWorthACall = 16;
  const Size row_bytes = columns * element_size;
  if (from.step == 1 && row_bytes >= kWorthACall) {
    for (Size row = 0; row < rows; ++row) {
      std::memcpy(to + row * stride * element_size,
                  static_cast<const std::byte*>(from.data) + row * from.stride * element_size, row_bytes);
    }
    return;
  }
  if (element_size == 4 && from.stride == 1 && from.step > 1) {
    return microkernels().transpose_32(from.data, from.step, to, stride, columns, rows);
  }
  switch (element_size) {
    case 1: return copy_elements<1>(from, to, stride, rows, columns);
    case 2: return copy_elements<2>(from, to, stride, rows, columns);
    case 4: return copy_elements<4>(from, to, stride, rows, columns);
    case 8: return copy_elements<8>(from, to, stride, rows, columns);
    case 16: return copy_elements<16>(from, to, stride, rows, columns);
    default: LITHO_UNREACHABLE();
  }
}

plan::Lowering lower_view(const plan::Site& /*site*/) {
  return plan::Plan{"strided_copy", plan::construct<ViewKernel>};
}

plan::Lowering lower(const ir::Concat& /*concat*/, const plan::Site& /*site*/) {
  return plan::Plan{"concat", plan::construct<AssembleKernel<ir::Concat>>};
}

plan::Lowering lower(const ir::Pad& pad, const plan::Site& site) {
  if (pad.mode != ir::Pad::Constant || !site.in()[1].has_data()) {
    return plan::Refusal{"it pads only with a value, by constant amounts"};
  }
  return plan::Plan{"pad", plan::construct<AssembleKernel<ir::Pad>>};
}

}  // namespace litho::cpu
