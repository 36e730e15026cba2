#include "backends/cpu/attention.h"

#include "backends/cpu/work.h"

namespace litho::cpu {
namespace {

/// So many queries take each chunk of keys and values while it is in the cache.
constexpr Size kBlockQueries = 128;

class AttentionKernel final : public plan::Kernel {
 public:
  AttentionKernel(const plan::Site& site, plan::Resources& resources)
      : attention_(*site.node->op.as<ir::Attention>()),
        heads_(attention_.heads()),
        panel_(microkernels().panel_columns),
        panels_(ceil_div(attention_.queries(), panel_)),
        ranges_(resources.threads, element_count(heads_) * panels_,
                static_cast<double>(attention_.keys()) * static_cast<double>(attention_.depth() + attention_.width())) {
    const Size queries = std::min(kBlockQueries, panels_ * panel_);
    resources.scratch.reserve_per_thread(
        (kAttendedKeys * panel_ + queries * (2 + attention_.depth() + attention_.width())) * sizeof(float));
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    ranges_.run(resources.threads, [&](Size begin, Size end, int thread) {
      while (begin < end) {
        const Size first = begin % panels_;
        const Size panels = std::min({end - begin, panels_ - first, kBlockQueries / panel_});
        attend(in, out[0], begin / panels_, first * panel_, panels * panel_, resources.scratch.of_thread(thread));
        begin += panels;
      }
    });
  }

 private:
  /// Where a row of one head's matrix begins.
  Size offset(const ir::StridedView& view, Size head, Size row) const {
    Size result = view.offset + row * view.strides[heads_.rank()];
    for (int axis = heads_.rank() - 1; axis >= 0; head /= heads_[axis--]) {
      result += head % heads_[axis] * view.strides[axis];
    }
    return result;
  }

  void attend(ir::Operands in, const ir::Tensor& output, Size head, Size first, Size count, std::byte* scratch) const {
    const auto matrix = [&](int operand, const ir::StridedView& view, Size row) {
      return Rectangle{in[operand].read<float>() + offset(view, head, row), view.strides[heads_.rank()],
                       view.strides.back()};
    };
    microkernels().attend({.query = matrix(0, attention_.query, first),
                           .key = matrix(1, attention_.key, 0),
                           .value = matrix(2, attention_.value, 0),
                           .mask = in.optional(3) != nullptr ? matrix(3, attention_.mask, first) : Rectangle{},
                           .result = output.write<float>() + offset(attention_.result, head, first),
                           .result_stride = attention_.result.strides[heads_.rank()],
                           .result_step = attention_.result.strides.back(),
                           .queries = std::min(count, attention_.queries() - first),
                           .keys = attention_.keys(),
                           .depth = attention_.depth(),
                           .width = attention_.width(),
                           .scale = attention_.scale,
                           .scratch = reinterpret_cast<float*>(scratch)});
  }

  const ir::Attention& attention_;
  Shape heads_;
  Size panel_;
  Size panels_;  ///< Of one head's queries.
  Ranges ranges_;
};

}  // namespace

plan::Lowering lower(const ir::Attention& /*attention*/, const plan::Site& /*site*/) {
  return plan::Plan{"attention_float32", plan::construct<AttentionKernel>};
}

}  // namespace litho::cpu
