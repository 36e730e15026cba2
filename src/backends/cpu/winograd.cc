#include "backends/cpu/winograd.h"

#include "backends/cpu/blocking.h"
#include "backends/cpu/canvas.h"
#include "backends/cpu/gemm.h"
#include "backends/cpu/packed_weights.h"
#include "backends/cpu/tail.h"

namespace litho::cpu {
namespace {

constexpr Size kTaps = 3;

/// The sweep of the tiles along an axis.
ir::Sweep tile_sweep(const plan::Site& site, int axis, Size tile) {
  ir::Sweep sweep = site.node->op.as<ir::Conv>()->window.sweep(axis, site.in()[0].shape[axis + 1], kTaps);
  sweep.output = ceil_div(sweep.output, tile);
  sweep.stride = tile;
  sweep.taps = tile + kTaps - 1;
  return sweep;
}

/// A tile of 1 is the plain convolution, which may multiply bytes. Transformed numbers outgrow those.
RowFormat format_for(const plan::Site& site, Size tile) {
  return tile == 1 ? Gemm::format_for(site) : RowFormat(integer_recipe(site), site.in()[0].dtype);
}

double cycles_per_tile(const plan::Site& site, Size tile) {
  const RowFormat format = format_for(site, tile);
  const Size lanes = microkernels().panel_columns / 2;
  const auto depth = static_cast<double>(site.in()[1].shape[3]);
  const auto columns = static_cast<double>(round_up(site.in()[1].shape[0], lanes));
  const double product = depth * columns * cycles_per_mac(format);
  if (tile == 1) {
    return kTaps * kTaps * product;
  }
  const double transforms =
      (0.5 * depth * static_cast<double>(format.element_size()) + 3 * columns) / static_cast<double>(lanes);
  return static_cast<double>((tile + 2) * (tile + 2)) * (product + transforms);
}

/// Larger tiles take fewer products, but more weights, which are slow to fetch once they have left the caches.
double estimate_cycles(const plan::Site& site, Size tile) {
  constexpr double kCachedBytes = 1 << 20;
  const Shape& output = site.out()[0].shape;
  const Size tiles = output[0] * ceil_div(output[1], tile) * ceil_div(output[2], tile);
  const Size element_size = format_for(site, tile).element_size();
  const auto bytes = static_cast<double>((tile + 2) * (tile + 2) * output[3] * site.in()[1].shape[3] * element_size);
  return static_cast<double>(tiles) * cycles_per_tile(site, tile) + 0.05 * bytes +
         0.2 * std::max(bytes - kCachedBytes, 0.0);
}

/// The largest sum, over an output channel, of the sizes of its weights.
Size heaviest_filter(const ir::Tensor& filter, std::int32_t zero_point) {
  const Size depth = filter.elements() / filter.shape[0];
  Size heaviest = 0;
  ByteTypes::visit(filter.dtype, [&]<typename T>() {
    for (Size channel = 0; channel < filter.shape[0]; ++channel) {
      Size total = 0;
      for (const T weight : std::span(filter.read<T>() + channel * depth, depth)) {
        total += std::abs(weight - zero_point);
      }
      heaviest = std::max(heaviest, total);
    }
  });
  return heaviest;
}

/// Whether the transformed weights fit in 16 bits, and every sum in the bits that survive the transforms.
bool stays_exact(const ir::IntegerProduct& integer, const plan::Site& site, Size tile) {
  const ir::Tensor& filter = site.in()[1];
  const auto reach = [](DType dtype, std::int32_t zero_point) {
    return std::max<Size>(range_of(dtype).max - zero_point, zero_point - range_of(dtype).min);
  };
  const Size largest_weight = reach(filter.dtype, integer.weight_zero_point);
  const Size weight_gain = tile == 4 ? 12 * 12 : 3 * 3;
  if (!is_8_bit(site.in()[0].dtype) || largest_weight * weight_gain > INT16_MAX) {
    return false;
  }
  const Size most_weight =
      ((Size{1} << (tile == 4 ? 25 : 29)) - 1) / reach(site.in()[0].dtype, integer.input_zero_point);
  const Size depth = kTaps * kTaps * filter.shape[3];
  return depth * largest_weight <= most_weight || heaviest_filter(filter, integer.weight_zero_point) <= most_weight;
}

/// A block of tiles is transformed, multiplied by the weights of each point, and transformed back.
/// In scratch, both its transformed input and its products are [tile][point][channel].
class WinogradKernel final : public plan::Kernel {
 public:
  WinogradKernel(Size tile, const plan::Site& site, plan::Resources& resources)
      : integer_(integer_recipe(site)),
        format_(integer_, site.in()[0].dtype),
        transforms_(format_.is_float() ? microkernels().winograd_f32[tile / 4] : microkernels().winograd_i16[tile / 4]),
        panel_(microkernels().panel_columns),
        tile_(tile),
        side_(tile + kTaps - 1),
        depth_(site.in()[1].shape[3]),
        output_(site.out()[0].shape),
        tail_(site),
        stage_(site, {0, output_[3]}, tail_.leading_range(), resources),
        blocking_(block_tiles(site, resources.threads)),
        canvas_({tile_sweep(site, 0, tile), 1}, {tile_sweep(site, 1, tile), longest_run()}, depth_, depth_, format_) {
    const ir::Tensor& filter = site.in()[1];
    const std::string layout = fmt::format("winograd {} of {} less {}", tile, to_string(filter),
                                           integer_ != nullptr ? integer_->weight_zero_point : 0);
    const auto pack = [&](const std::byte* /*stored*/, std::byte* packed) { pack_weights(filter, packed); };
    weights_ = PackedWeights(filter, layout, points() * point_weights() * format_.element_size(), pack, resources);
    resources.scratch.reserve_per_thread(input_bytes() + product_bytes() + std::max(canvas_.bytes(), line_bytes()));
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    stage_.refresh(in);
    blocking_.run(resources.threads, blocking_.count(), [&](Size index, int thread) {
      const Blocking::Block block = blocking_[index];
      std::byte* inputs = resources.scratch.of_thread(thread);
      std::byte* products = inputs + input_bytes();
      std::byte* spare = products + product_bytes();
      for_each_run(block, [&](Size done, const Patch& run) {
        transform_input(Image::of(in[0]), run, spare, inputs + done * input_stride() * format_.element_size());
      });
      multiply(inputs, block, products);
      for_each_run(block, [&](Size done, const Patch& run) {
        transform_output(products + done * product_stride() * 4, run, block, spare, in, out[0]);
      });
    });
  }

 private:
  Size points() const { return side_ * side_; }
  Size tile_columns() const { return ceil_div(output_[2], tile_); }
  Size tile_rows() const { return ceil_div(output_[1], tile_); }
  Size longest_run() const { return std::min(tile_columns(), blocking_.largest_rows()); }
  Size panel_depth() const { return format_.is_float() ? depth_ : round_up(depth_, 2); }
  Size padded_depth() const { return round_up(depth_, panel_); }
  Size padded_columns() const { return round_up(output_[3], panel_); }
  Size point_weights() const { return panel_depth() * padded_columns(); }
  // A further cache line keeps the tiles from falling into the same sets.
  Size input_stride() const { return points() * padded_depth() + Size{kAlignment} / format_.element_size(); }
  Size product_stride() const { return points() * padded_columns() + Size{kAlignment} / 4; }
  Size input_bytes() const { return blocking_.largest_rows() * input_stride() * format_.element_size(); }
  Size product_bytes() const { return blocking_.largest_rows() * product_stride() * 4; }
  Size line_bytes() const { return (tile_ * tile_ * longest_run() * padded_columns() + 1) * 4; }

  Blocking block_tiles(const plan::Site& site, const ThreadPool& threads) const {
    constexpr Size kCacheBytes = Size{256} * 1024;
    const Size tile_bytes = input_stride() * format_.element_size() + product_stride() * 4;
    const Size weight_bytes = points() * point_weights() * format_.element_size();
    // Weights that the second-level cache cannot keep are fetched for each block, so those blocks are large.
    const Size most = weight_bytes > 4 * kCacheBytes ? 52 : std::clamp<Size>(kCacheBytes / 2 / tile_bytes, 10, 22);
    const Size tiles = output_[0] * tile_rows() * tile_columns();
    return {{tiles, tiles > most + 2 ? microkernels().tile_rows : 1, most, output_[3], cycles_per_tile(site, tile_),
             2 * tiles < output_[3]},
            threads};
  }

  void pack_weights(const ir::Tensor& filter, std::byte* packed) const {
    const Size count = panel_depth() * panel_;
    const Size size = format_.element_size();
    const Buffer taps(kTaps * kTaps * count * size);
    for (Size column = 0; column < output_[3]; column += panel_) {
      for (Size tap = 0; tap < kTaps * kTaps; ++tap) {
        const std::byte* stored = filter.data + (column * kTaps * kTaps + tap) * depth_ * format_.input_size();
        pack_panel({stored, filter.dtype, 1, kTaps * kTaps * depth_}, depth_, std::min(panel_, output_[3] - column),
                   integer_, taps.data() + tap * count * size);
      }
      transforms_.weights({taps.data(), 0, kTaps * count, count},
                          {packed + column * panel_depth() * size, 0, side_ * point_weights(), point_weights()}, count);
    }
  }

  /// Calls `body(tiles so far, run)` for each run of a block's tiles that lie side by side.
  template <typename Body>
  void for_each_run(const Blocking::Block& block, const Body& body) const {
    const Size width = tile_columns();
    for (Size done = 0; done < block.rows;) {
      const Size row = (block.first_row + done) / width;
      const Size x = (block.first_row + done) % width;
      const Patch run = {row / tile_rows(), row % tile_rows(), x, 1, std::min(width - x, block.rows - done)};
      body(done, run);
      done += run.columns;
    }
  }

  void transform_input(const Image& input, const Patch& run, std::byte* canvas, std::byte* transformed) const {
    canvas_.fill(input, run, 0, canvas);
    transforms_.input({canvas, tile_ * depth_, canvas_.row_stride(), depth_},
                      {transformed, input_stride(), side_ * padded_depth(), padded_depth()}, run.columns, depth_);
  }

  void multiply(const std::byte* inputs, const Blocking::Block& block, std::byte* products) const {
    const Microkernels& micro = microkernels();
    const Size size = format_.element_size();
    for (Size point = 0; point < points(); ++point) {
      const GemmArgs args = {
          .rows = inputs + point * padded_depth() * size,
          .row_stride = input_stride(),
          .row_count = block.rows,
          .run_offsets = &kOneRun,
          .run_count = 1,
          .run_depth = panel_depth(),
          .panels = weights_.constant() + (point * point_weights() + block.first_column * panel_depth()) * size,
          .panel_stride = panel_depth() * panel_,
          .column_count = round_up(block.columns, panel_ / 2),
          .output = products + point * padded_columns() * 4,
          .output_stride = product_stride()};
      format_.is_float() ? micro.gemm_f32(args, {}) : micro.gemm_i16(args);
    }
  }

  void transform_output(const std::byte* products, const Patch& run, const Blocking::Block& block, std::byte* lines,
                        ir::Operands in, const ir::Tensor& output) const {
    const Size columns = round_up(block.columns, panel_);
    const Size line_stride = tile_ * run.columns * columns;
    transforms_.output({products, product_stride(), side_ * padded_columns(), padded_columns()},
                       {lines, tile_ * columns, line_stride, columns}, run.columns, block.columns,
                       stage_.bias(block.first_column));
    const Size pixels = std::min(tile_ * run.columns, output_[2] - tile_ * run.x);
    for (Size line = 0; line < std::min(tile_, output_[1] - tile_ * run.y); ++line) {
      const Size pixel = (run.image * output_[1] + tile_ * run.y + line) * output_[2] + tile_ * run.x;
      const Size offset = pixel * output_[3] + block.first_column;
      std::byte* results = output.data + offset * stage_.result_size();
      stage_.finish(
          {lines + line * line_stride * 4, columns, pixels, block.first_column, block.columns, results, output_[3]});
      tail_.apply(in, {results, offset, output_[3], pixels, block.columns});
    }
  }

  const ir::IntegerProduct* integer_;
  RowFormat format_;
  const WinogradTransforms& transforms_;
  Size panel_;
  Size tile_;
  Size side_;  ///< Of the input that a tile needs.
  Size depth_;
  Shape output_;
  Tail tail_;
  OutputStage stage_;
  Blocking blocking_;
  Canvas canvas_;
  PackedWeights weights_;
};

template <Size kTile>
std::unique_ptr<plan::Kernel> build(const plan::Site& site, plan::Resources& resources) {
  return std::make_unique<WinogradKernel>(kTile, site, resources);
}

}  // namespace

std::optional<plan::Plan> plan_winograd(const plan::Site& site) {
  constexpr Size kFewestChannels = 8;
  const ir::Tensor& filter = site.in()[1];
  const auto is_plain = [](const ir::Window::Axis& axis) { return axis.stride == 1 && axis.dilation == 1; };
  if (filter.shape[1] != kTaps || filter.shape[2] != kTaps || filter.shape[3] != site.in()[0].shape[3] ||
      filter.shape[3] < kFewestChannels || filter.shape[0] < kFewestChannels || !filter.has_data() ||
      !std::ranges::all_of(site.node->op.as<ir::Conv>()->window.axes, is_plain)) {
    return std::nullopt;
  }
  std::array<Size, 3> tiles = {1, 2, 4};
  std::ranges::sort(tiles, {}, [&](Size tile) { return estimate_cycles(site, tile); });
  const ir::IntegerProduct* integer = integer_recipe(site);
  const Size tile = *std::ranges::find_if(
      tiles, [&](Size size) { return size == 1 || integer == nullptr || stays_exact(*integer, site, size); });
  if (tile == 1) {
    return std::nullopt;
  }
  return plan::Plan{fmt::format("winograd_{0}x{0}_{1}", tile, site.in()[0].dtype), tile == 2 ? build<2> : build<4>};
}

}  // namespace litho::cpu
