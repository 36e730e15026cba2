#include "backends/cpu/norm.h"

#include <array>
#include <vector>

#include "backends/cpu/quantized.h"
#include "backends/cpu/work.h"

namespace litho::cpu {
namespace {

/// Shares the rows along the last axis among threads.
class RowwiseKernel : public plan::Kernel {
 public:
  RowwiseKernel(const plan::Site& site, plan::Resources& resources, double cycles_per_element)
      : depth_(site.in()[0].shape.back()),
        ranges_(resources.threads, site.in()[0].elements() / std::max<Size>(depth_, 1),
                cycles_per_element * static_cast<double>(depth_)) {}

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) final {
    ranges_.run(resources.threads, [&](Size begin, Size end, int thread) {
      compute(in, out[0], begin * depth_, end - begin, resources.scratch.of_thread(thread));
    });
  }

 protected:
  Size depth() const { return depth_; }

 private:
  /// `start` counts elements.
  virtual void compute(ir::Operands in, const ir::Tensor& output, Size start, Size rows, std::byte* scratch) const = 0;

  Size depth_;
  Ranges ranges_;
};

class NormKernel final : public RowwiseKernel {
 public:
  NormKernel(const plan::Site& site, plan::Resources& resources)
      : RowwiseKernel(site, resources, 0.7), norm_(*site.node->op.as<ir::Norm>()) {}

 private:
  void compute(ir::Operands in, const ir::Tensor& output, Size start, Size rows,
               std::byte* /*scratch*/) const override {
    const auto optional = [&](int at) { return in.optional(at) != nullptr ? in[at].read<float>() : nullptr; };
    microkernels().norm_f32({in[0].read<float>() + start, optional(1), optional(2), output.write<float>() + start, rows,
                             depth(), norm_.epsilon, norm_.subtracts_mean});
  }

  ir::Norm norm_;
};

class SoftmaxKernel final : public RowwiseKernel {
 public:
  SoftmaxKernel(const plan::Site& site, plan::Resources& resources)
      : RowwiseKernel(site, resources, 1.5), softmax_(*site.node->op.as<ir::Softmax>()) {}

 private:
  void compute(ir::Operands in, const ir::Tensor& output, Size start, Size rows,
               std::byte* /*scratch*/) const override {
    microkernels().softmax_f32(in[0].read<float>() + start, output.write<float>() + start, rows, depth(), softmax_.beta,
                               softmax_.logarithm);
  }

  ir::Softmax softmax_;
};

class ByteSoftmaxKernel final : public RowwiseKernel {
 public:
  ByteSoftmaxKernel(const plan::Site& site, plan::Resources& resources)
      : RowwiseKernel(site, resources, 2),
        softmax_(*site.node->op.as<ir::ByteSoftmax>()),
        flip_(byte_input(site.in()[0].dtype, 0).flip),
        range_(byte_range(range_of(softmax_.output).min, range_of(softmax_.output))) {
    resources.scratch.reserve_per_thread(round_up(depth(), kChannelBlock) * sizeof(std::int32_t));
    for (int distance = 0; depth() == 2 && distance < std::ssize(softmax_.exponentials); ++distance) {
      const std::array scores = {static_cast<std::uint8_t>(distance ^ flip_), flip_};
      compute_row(scores.data(), pairs_.emplace_back().data(), resources.scratch.of_thread(0));
    }
  }

 private:
  void compute(ir::Operands in, const ir::Tensor& output, Size start, Size rows, std::byte* scratch) const override {
    const auto* scores = in[0].read<std::uint8_t>() + start;
    auto* results = output.write<std::uint8_t>() + start;
    for (; rows > 0; --rows, scores += depth(), results += depth()) {
      if (pairs_.empty()) {
        compute_row(scores, results, scratch);
      } else {
        const int lead = (scores[0] ^ flip_) - (scores[1] ^ flip_);
        const std::array<std::uint8_t, 2> pair = pairs_[std::abs(lead)];
        results[lead < 0 ? 1 : 0] = pair[0];
        results[lead < 0 ? 0 : 1] = pair[1];
      }
    }
  }

  void compute_row(const std::uint8_t* scores, std::uint8_t* results, std::byte* scratch) const {
    const Microkernels& micro = microkernels();
    auto* exponentials = reinterpret_cast<std::int32_t*>(scratch);
    const std::int64_t total = micro.exponentials_8(scores, depth(), flip_, softmax_.exponentials.data(), exponentials);
    micro.probabilities_8(exponentials, depth(), softmax_.normalizer(total), range_, results);
  }

  const ir::ByteSoftmax& softmax_;
  std::uint8_t flip_;
  ByteRange range_;
  /// For rows of two, the results of the larger score and of the smaller, by their distance.
  std::vector<std::array<std::uint8_t, 2>> pairs_;
};

}  // namespace

plan::Lowering lower(const ir::Norm& /*norm*/, const plan::Site& /*site*/) {
  return plan::Plan{"norm_float32", plan::construct<NormKernel>};
}

plan::Lowering lower(const ir::Softmax& /*softmax*/, const plan::Site& /*site*/) {
  return plan::Plan{"softmax_float32", plan::construct<SoftmaxKernel>};
}

plan::Lowering lower(const ir::ByteSoftmax& softmax, const plan::Site& site) {
  if (!is_8_bit(softmax.output)) {
    return plan::Refusal{fmt::format("it does not give {} probabilities", softmax.output)};
  }
  return plan::Plan{fmt::format("softmax_{}", site.in()[0].dtype), plan::construct<ByteSoftmaxKernel>};
}

}  // namespace litho::cpu
