#include "backends/cpu/tail.h"

#include "backends/cpu/output_stage.h"
#include "backends/cpu/work.h"

namespace litho::cpu {

Tail::Tail(const plan::Site& site, DType dtype)
    : channels_(site.out()[0].rank() > 0 ? site.out()[0].shape.back() : 1),
      element_size_(static_cast<Size>(dtype_size(dtype))) {
  for (const ir::TailStep& step : site.node->tail) {
    if (steps_.empty() && dtype == DType::Float32 && step.op.is<ir::Clamp>()) {
      leading_clamps_.push_back(&step.op);
    } else if (steps_.empty() || !steps_.back().mapping.absorb(step.op)) {
      const ir::Tensor* other = step.operand >= 0 ? &site.in()[step.operand] : nullptr;
      const DType other_dtype = other != nullptr ? other->dtype : dtype;
      const std::optional<Mapping> mapping =
          step.operand_is_first ? Mapping::of(step.op, other_dtype, dtype) : Mapping::of(step.op, dtype, other_dtype);
      LITHO_ASSERT(mapping.has_value());
      const Operand operand = other == nullptr                                ? Operand::None
                              : other->elements() == 1                        ? Operand::Single
                              : other->elements() == site.out()[0].elements() ? Operand::Whole
                                                                              : Operand::PerChannel;
      steps_.push_back({*mapping, &step, operand});
      dtype = mapping->result();
    }
  }
}

Tail::Tail(const plan::Site& site)
    : Tail(site, integer_recipe(site) != nullptr ? integer_recipe(site)->output : DType::Float32) {}

FloatRange Tail::leading_range() const {
  FloatRange range;
  for (const ir::Op* clamp : leading_clamps_) {
    range = then_clamp(range, *clamp->as<ir::Clamp>());
  }
  return range;
}

void Tail::apply(ir::Operands in, const Tile& tile) const {
  std::byte* const start = tile.data;
  for (const Step& step : steps_) {
    const Rectangle running = {start, tile.stride, 1};
    Rectangle other = running;
    if (step.operand != Operand::None) {
      const std::byte* data = in[step.source->operand].data;
      other = step.operand == Operand::Single  ? Rectangle{data, 0, 0}
              : step.operand == Operand::Whole ? Rectangle{data + tile.offset * element_size_, tile.stride, 1}
                                               : Rectangle{data + tile.offset % channels_ * element_size_, 0, 1};
    }
    const bool one_run = tile.columns == tile.stride && step.operand != Operand::PerChannel;
    const bool swapped = step.source->operand_is_first;
    step.mapping.run({swapped ? other : running, swapped ? running : other, start, tile.stride, one_run ? 1 : tile.rows,
                      one_run ? tile.rows * tile.columns : tile.columns});
  }
}

void Tail::apply(ir::Operands in, const ir::Tensor& result, Size begin, Size end) const {
  if (!steps_.empty()) {
    for_each_rectangle(begin, end, channels_, [&](Size row, Size column, Size rows, Size columns) {
      const Size offset = row * channels_ + column;
      apply(in, {result.data + offset * element_size_, offset, channels_, rows, columns});
    });
  }
}

}  // namespace litho::cpu
