#include "backends/cpu/pool.h"

#include "backends/cpu/column_runs.h"
#include "backends/cpu/quantized.h"
#include "backends/cpu/row_kernel.h"
#include "backends/cpu/work.h"

namespace litho::cpu {
namespace {

constexpr Size kMaxPoolTaps = (1 << 15) - 1;

class PoolKernel final : public RowKernel {
 public:
  PoolKernel(const plan::Site& site, plan::Resources& resources)
      : pool_(*site.node->op.as<ir::Pool>()),
        dtype_(site.in()[0].dtype),
        y_(pool_.window.sweep(0, site.in()[0].shape[1], pool_.taps[0])),
        x_(pool_.window.sweep(1, site.in()[0].shape[2], pool_.taps[1])),
        channels_(site.in()[0].shape[3]),
        runs_(column_runs(x_)),
        ranges_(resources.threads, site.in()[0].shape[0] * y_.output, cycles_per_row()) {
    resources.scratch.reserve_per_thread(scratch_bytes());
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    ranges_.run(resources.threads, [&](Size begin, Size end, int thread) {
      compute_rows(in, Image::of(in[0]), Image::of(out[0]), begin, end, resources.scratch.of_thread(thread));
    });
  }

  std::optional<Demands> demands() const override { return Demands{y_, cycles_per_row(), 0, scratch_bytes()}; }

  void compute_rows(ir::Operands /*in*/, const Image& input, const Image& output, Size begin, Size end,
                    std::byte* scratch) const override {
    for (Size row = begin; row < end; ++row) {
      compute_row(input, row, output[row], reinterpret_cast<const void**>(scratch));
    }
  }

 private:
  double cycles_per_row() const { return static_cast<double>(x_.output * channels_ * y_.taps * x_.taps) / 8; }
  Size scratch_bytes() const {
    return round_up(y_.taps * x_.taps * Size{sizeof(void*) + sizeof(float)}, sizeof(void*));
  }

  void compute_row(const Image& input, Size row, std::byte* output, const void** taps) const {
    const Size pixel_bytes = channels_ * static_cast<Size>(dtype_size(dtype_));
    const Size position = row % y_.output;
    const Size first_tap = y_.first_tap(position);
    const Size end_tap = y_.end_tap(position);
    auto* numbers = reinterpret_cast<float*>(taps + y_.taps * x_.taps);
    for (const ColumnRun& run : runs_) {
      // Taps are listed column by column, the order in which equal maxima rank.
      const Size height = end_tap - first_tap;
      for (Size y = first_tap; y < end_tap; ++y) {
        const std::byte* start = input[row / y_.output * y_.input + y_.source(position, y)];
        for (Size x = run.first_tap, place = y - first_tap; x < run.end_tap; ++x, place += height) {
          taps[place] = start + x_.source(run.begin, x) * pixel_bytes;
          numbers[place] = static_cast<float>(y * x_.taps + x);
        }
      }
      const Size count = std::max<Size>(height, 0) * std::max<Size>(run.end_tap - run.first_tap, 0);
      pool({taps, count, x_.stride * channels_, run.end - run.begin, channels_, output + run.begin * pixel_bytes},
           numbers);
    }
  }

  void pool(const WindowArgs& args, const float* tap_numbers) const {
    const Microkernels& micro = microkernels();
    const bool is_max = pool_.function == ir::Pool::Max;
    if (pool_.function == ir::Pool::ArgMax) {
      micro.arg_max_pool_f32(args, tap_numbers);
    } else if (pool_.function == ir::Pool::RootMeanSquare) {
      micro.root_mean_square_pool_f32(args);
    } else if (dtype_ == DType::Float32) {
      (is_max ? micro.max_pool_f32 : micro.average_pool_f32)(args);
    } else if (dtype_ == DType::Int16) {
      (is_max ? micro.max_pool_16 : micro.average_pool_16)(args);
    } else {
      (is_max ? micro.max_pool_8 : micro.average_pool_8)(args, byte_input(dtype_, 0));
    }
  }

  const ir::Pool& pool_;
  DType dtype_;
  ir::Sweep y_;
  ir::Sweep x_;
  Size channels_;
  std::vector<ColumnRun> runs_;
  Ranges ranges_;
};

}  // namespace

plan::Lowering lower(const ir::Pool& pool, const plan::Site& site) {
  const DType dtype = site.in()[0].dtype;
  if (pool.window.rank() != 2) {
    return plan::Refusal{"it has only 2-D pools"};
  }
  if (pool.function == ir::Pool::ArgMax && dtype != DType::Float32) {
    return plan::Refusal{"it finds where a window's maximum is only in float32"};
  }
  if (pool.taps[0] * pool.taps[1] > kMaxPoolTaps) {
    return plan::Refusal{fmt::format("a window of {} is past its limit of {} taps", pool.taps, kMaxPoolTaps)};
  }
  return plan::Plan{fmt::format("pool_{}", dtype), plan::construct<PoolKernel>};
}

}  // namespace litho::cpu
