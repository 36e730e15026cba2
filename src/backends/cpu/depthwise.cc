#include "backends/cpu/depthwise.h"

#include <array>

#include "backends/cpu/output_stage.h"
#include "backends/cpu/packed_weights.h"
#include "backends/cpu/row_kernel.h"
#include "backends/cpu/tail.h"
#include "backends/cpu/work.h"

namespace litho::cpu {
namespace {

/// Few enough for 16-bit inputs to sum in 32 bits.
constexpr Size kMaxTaps = 256;
/// The pixels that are listed at once.
constexpr Size kRunPixels = 128;

/// The input is read where it lies, through lists of its pixels. In those, a pixel of zeros stands for the padding.
class DepthwiseKernel final : public RowKernel {
 public:
  DepthwiseKernel(const plan::Site& site, plan::Resources& resources)
      : integer_(integer_recipe(site)),
        dtype_(site.in()[0].dtype),
        y_(sweep(site, 0)),
        x_(sweep(site, 1)),
        channels_(site.in()[0].shape[3]),
        pixel_bytes_(channels_ * static_cast<Size>(dtype_size(dtype_))),
        read_bytes_(pixel_bytes_ / channels_ * padded_channels()),
        // Windows that lie a dilation apart share taps, as neighbours do without one.
        phases_(x_.stride == 1 ? x_.dilation : 1),
        step_(x_.dilation == phases_ ? std::min(x_.stride, x_.taps) : x_.taps),
        pitch_((std::min(kRunPixels, x_.output) - 1) * step_ + x_.taps),
        tail_(site),
        stage_(site, {0, channels_}, tail_.leading_range(), resources),
        ranges_(resources.threads, site.in()[0].shape[0] * y_.output, cycles_per_row()),
        zeros_(read_bytes_) {
    if (is_8_bit(dtype_)) {
      std::fill_n(zeros_.data(), read_bytes_, static_cast<std::byte>(integer_->input_zero_point));
    }
    const ir::Tensor& filter = site.in()[1];
    const std::string layout = fmt::format("depthwise {} less {} for {}", to_string(filter),
                                           integer_ != nullptr ? integer_->weight_zero_point : 0,
                                           integer_ != nullptr ? integer_->input_zero_point : 0);
    const auto pack = [this, dtype = filter.dtype](const std::byte* stored, std::byte* packed) {
      pack_weights(stored, dtype, packed);
    };
    weights_ = PackedWeights(filter, layout, weight_bytes(), pack, resources);
    resources.scratch.reserve_per_thread(scratch_bytes());
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    refresh(in);
    const std::byte* weights = weights_.for_run(in[1], resources);
    ranges_.run(resources.threads, [&](Size begin, Size end, int thread) {
      compute({in, Image::of(in[0]), Image::of(out[0]), weights, resources.scratch.of_thread(thread)}, begin, end);
    });
  }

  std::optional<Demands> demands() const override {
    if (weights_.constant() == nullptr) {
      return std::nullopt;
    }
    return Demands{y_, cycles_per_row(), weight_bytes(), scratch_bytes()};
  }

  void refresh(ir::Operands in) override { stage_.refresh(in); }

  void compute_rows(ir::Operands in, const Image& input, const Image& output, Size begin, Size end,
                    std::byte* scratch) const override {
    compute({in, input, output, weights_.constant(), scratch}, begin, end);
  }

 private:
  struct Job {
    ir::Operands in;
    Image input;
    Image output;
    const std::byte* weights;
    std::byte* scratch;
  };

  static ir::Sweep sweep(const plan::Site& site, int axis) {
    return site.node->op.as<ir::Conv>()->window.sweep(axis, site.in()[0].shape[axis + 1], site.in()[1].shape[axis + 1]);
  }

  Size padded_channels() const { return round_up(channels_, microkernels().panel_columns); }
  Size taps() const { return y_.taps * x_.taps; }
  double cycles_per_row() const { return static_cast<double>(x_.output * channels_ * (taps() + 2)) / 11; }
  Size bytes_per_channel() const { return 4 * (integer_ != nullptr ? depthwise_pairs(y_.taps, x_.taps) : taps()); }
  Size weight_bytes() const { return padded_channels() * bytes_per_channel(); }
  Size list_bytes() const { return y_.taps * pitch_ * Size{sizeof(void*)}; }
  Size scratch_bytes() const { return list_bytes() + 2 * read_bytes_; }

  void pack_weights(const std::byte* stored, DType dtype, std::byte* packed) const {
    const Size panel = microkernels().panel_columns;
    for (Size first = 0; first < channels_; first += panel, packed += panel * bytes_per_channel()) {
      const Size count = std::min(panel, channels_ - first);
      if (integer_ == nullptr) {
        microkernels().pack_f32({stored + first * taps() * 4, 1, taps(), taps(), count},
                                reinterpret_cast<float*>(packed));
        continue;
      }
      std::array<std::int16_t, kMaxTaps * kChannelBlock> centred;  // NOLINT(cppcoreguidelines-pro-type-member-init)
      ByteTypes::visit(dtype, [&]<typename T>() {
        const T* weights = reinterpret_cast<const T*>(stored) + first * taps();
        for (Size tap = 0; tap < taps(); ++tap) {
          for (Size channel = 0; channel < panel; ++channel) {
            centred[tap * panel + channel] = static_cast<std::int16_t>(
                channel < count ? weights[channel * taps() + tap] - integer_->weight_zero_point : 0);
          }
        }
      });
      microkernels().pack_depthwise(centred.data(), y_.taps, x_.taps,
                                    static_cast<std::int16_t>(integer_->input_zero_point),
                                    reinterpret_cast<std::int16_t*>(packed));
    }
  }

  void compute(const Job& job, Size begin, Size end) const {
    const Size row_elements = x_.output * channels_;
    Size y = begin % y_.output;
    Size first_input_row = begin / y_.output * y_.input;
    for (Size row = begin; row < end; ++row) {
      for (Size phase = 0; phase < std::min(phases_, x_.output); ++phase) {
        for (Size x = phase; x < x_.output; x += kRunPixels * phases_) {
          const Size count = std::min(kRunPixels, phases_ == 1 ? x_.output - x : ceil_div(x_.output - x, phases_));
          list_pixels(job, first_input_row, y, x, count);
          convolve(job, count, job.output[row] + x * channels_ * stage_.result_size());
        }
      }
      tail_.apply(job.in, {job.output[row], row * row_elements, channels_, x_.output, channels_});
      if (++y == y_.output) {
        y = 0;
        first_input_row += y_.input;
      }
    }
  }

  void list_pixels(const Job& job, Size first_input_row, Size y, Size x, Size count) const {
    const std::byte** list = reinterpret_cast<const std::byte**>(job.scratch);
    const Size length = (count - 1) * step_ + x_.taps;
    for (Size tap = 0; tap < y_.taps; ++tap, list += pitch_) {
      if (!y_.inside(y_.source(y, tap))) {
        std::fill_n(list, length, zeros_.data());
        continue;
      }
      const std::byte* row = job.input[first_input_row + y_.source(y, tap)];
      if (step_ == x_.stride && x_.dilation == phases_) {
        list_columns(row, x_.source(x, 0), length, list);
      } else {
        for (Size pixel = 0; pixel < count; ++pixel) {
          list_columns(row, x_.source(x + pixel * phases_, 0), x_.taps, list + pixel * step_);
        }
      }
      if (job.input.end() - (row + job.input.row_bytes) < read_bytes_ - pixel_bytes_) {
        copy_last_pixels(job, std::span(list, length));
      }
    }
  }

  void list_columns(const std::byte* row, Size x, Size count, const std::byte** list) const {
    const Size dilation = x_.dilation;
    const Size pixel_bytes = pixel_bytes_;
    Size begin = 0;
    Size end = count;
    for (; begin < end && x + begin * dilation < 0; ++begin) {
      list[begin] = zeros_.data();
    }
    for (; begin < end && x + (end - 1) * dilation >= x_.input; --end) {
      list[end - 1] = zeros_.data();
    }
#pragma GCC unroll 4
    for (Size i = begin; i < end; ++i) {
      list[i] = row + (x + i * dilation) * pixel_bytes;
    }
  }

  /// A whole panel of channels, read from one of the tensor's last pixels, would pass its end.
  void copy_last_pixels(const Job& job, std::span<const std::byte*> list) const {
    const Size bytes = std::min(read_bytes_, job.input.end() - job.input.data);
    const std::byte* last = job.input.end() - bytes;
    std::byte* copy = job.scratch + list_bytes();
    std::copy_n(last, bytes, copy);
    for (const std::byte*& pixel : list) {
      pixel = pixel != zeros_.data() && pixel >= last ? copy + (pixel - last) : pixel;
    }
  }

  void convolve(const Job& job, Size count, std::byte* results) const {
    const Size stride = phases_ * channels_;
    DepthwiseArgs args = {reinterpret_cast<const void**>(job.scratch),
                          pitch_,
                          step_,
                          y_.taps,
                          x_.taps,
                          count,
                          0,
                          channels_,
                          job.weights,
                          stage_.bias(0),
                          results,
                          stride};
    const Microkernels& micro = microkernels();
    if (integer_ == nullptr) {
      return micro.depthwise_f32(args, stage_.range());
    }
    const auto sum = dtype_ == DType::Int8    ? micro.depthwise_i8
                     : dtype_ == DType::UInt8 ? micro.depthwise_u8
                                              : micro.depthwise_i16;
    alignas(kAlignment) std::array<std::int32_t, kRunPixels * kChannelBlock + 1>
        sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    args.output = sums.data();
    args.output_stride = std::min(kRunPixels / count * micro.panel_columns, padded_channels());
    for (Size first = 0; first < channels_; first += args.output_stride) {
      args.first_channel = first;
      args.channels = std::min(args.output_stride, channels_ - first);
      args.weights = job.weights + first * bytes_per_channel();
      args.bias = stage_.bias(first);
      sum(args);
      stage_.finish({sums.data(), args.output_stride, count, first, args.channels,
                     results + first * stage_.result_size(), stride});
    }
  }

  const ir::IntegerProduct* integer_;
  DType dtype_;
  ir::Sweep y_;
  ir::Sweep x_;
  Size channels_;
  Size pixel_bytes_;
  Size read_bytes_;  ///< What a microkernel may read of a pixel.
  Size phases_;
  Size step_;
  Size pitch_;
  Tail tail_;
  OutputStage stage_;
  Ranges ranges_;
  Buffer zeros_;
  PackedWeights weights_;
};

}  // namespace

std::optional<plan::Plan> plan_depthwise(const plan::Site& site) {
  const Shape& input = site.in()[0].shape;
  const Shape& filter = site.in()[1].shape;
  if (filter[3] != 1 || filter[0] != input[3] || input[3] <= 1 || filter[1] * filter[2] > kMaxTaps) {
    return std::nullopt;
  }
  return plan::Plan{fmt::format("depthwise_{}", site.in()[0].dtype), plan::construct<DepthwiseKernel>};
}

}  // namespace litho::cpu
