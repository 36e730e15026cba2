#include "backends/cpu/conv.h"

#include "backends/cpu/blocking.h"
#include "backends/cpu/canvas.h"
#include "backends/cpu/column_conv.h"
#include "backends/cpu/conv_parts.h"
#include "backends/cpu/depthwise.h"
#include "backends/cpu/gemm.h"
#include "backends/cpu/matmul.h"
#include "backends/cpu/packed_weights.h"
#include "backends/cpu/tail.h"
#include "backends/cpu/weighing.h"
#include "backends/cpu/winograd.h"

namespace litho::cpu {
namespace {

/// The largest patch of a part: whole rows if they are short enough, and else some of one.
Patch largest_patch(const ConvPart& part, Size pixels) {
  const Size width = part.x.sweep.output;
  if (width > 2 * pixels) {
    return {.rows = 1, .columns = round_up(pixels + 2, microkernels().tile_rows)};
  }
  return {.rows = std::min(ceil_div(pixels + 2, width), part.y.sweep.output), .columns = width};
}

/// A part, ready to run. The rows of its product are read from a canvas.
struct Product : ConvPart {
  Product(const ConvPart& part, const plan::Site& site, Size parts, FloatRange range, plan::Resources& resources)
      : ConvPart(part),
        patch(choose_patch(site)),
        canvas({y.sweep, patch.rows}, {x.sweep, patch.columns}, site.in()[1].shape[3], site.in()[0].shape[3],
               Gemm::format_for(site)),
        gemm(site, sizes(site), range, resources) {
    const Size rows = site.in()[0].shape[0] * y.sweep.output * x.sweep.output;
    const Size step = patch.columns == x.sweep.output ? patch.columns : microkernels().tile_rows;
    const bool weights_are_larger = site.in()[1].elements() > site.in()[0].elements();
    blocking = {
        {rows, step, patch.rows * patch.columns - 2, gemm.columns(), gemm.cycles_per_row(), weights_are_larger, parts},
        resources.threads};
    for_each_index({patch.rows, patch.columns},
                   [&](const Index& at) { window_offsets.push_back(canvas.window_offset(at[0], at[1])); });
    for_each_index({y.sweep.taps, taps_touch() ? 1 : x.sweep.taps},
                   [&](const Index& at) { run_offsets.push_back(canvas.tap_offset(at[0], at[1])); });
  }

  bool taps_touch() const { return canvas.x().tap_step == 1; }

  Patch choose_patch(const plan::Site& site) const {
    const Size depth = site.in()[1].shape[3];
    const RowFormat format = Gemm::format_for(site);
    const Size taps = y.sweep.taps * x.sweep.taps;
    const Size own_elements = depth * std::min(taps, y.sweep.taps * x.sweep.stride);
    return largest_patch(*this, block_rows(format, own_elements, taps * depth, output_channels * pixels));
  }

  Gemm::Sizes sizes(const plan::Site& site) const {
    const Size taps_in_run = taps_touch() ? x.sweep.taps : 1;
    return {site.in()[0].shape[0] * y.sweep.output * x.sweep.output,
            y.sweep.taps * (taps_touch() ? 1 : x.sweep.taps),
            taps_in_run * site.in()[1].shape[3],
            {first_output_channel, output_channels, pixels}};
  }

  Patch patch;  ///< The largest.
  Canvas canvas;
  Gemm gemm;
  Blocking blocking;
  std::vector<Size> window_offsets;
  std::vector<Size> run_offsets;
  std::size_t panels_offset = 0;
};

class ConvKernel final : public RowKernel {
 public:
  ConvKernel(const plan::Site& site, plan::Resources& resources)
      : filter_(site.in()[1]),
        output_(site.out()[0].shape),
        result_size_(static_cast<Size>(dtype_size(site.out()[0].dtype))),
        is_transposed_(site.node->op.is<ir::ConvTranspose>()),
        tail_(site) {
    const std::vector<ConvPart> parts = parts_of(site);
    std::size_t rearranged_bytes = 0;
    products_.reserve(parts.size());
    for (const ConvPart& part : parts) {
      Product& product = products_.emplace_back(part, site, std::ssize(parts), tail_.leading_range(), resources);
      product.panels_offset = std::exchange(packed_bytes_, packed_bytes_ + product.gemm.packed_bytes());
      blocks_per_part_ = std::max(blocks_per_part_, product.blocking.count());
      scratch_bytes_ = std::max(scratch_bytes_, product.canvas.bytes());
      rearranged_bytes =
          std::max(rearranged_bytes, product.gemm.depth() * product.gemm.columns() * dtype_size(filter_.dtype));
    }
    resources.scratch.reserve_per_thread(scratch_bytes_);
    if (rearranges_filter(site, parts[0])) {
      rearranged_ = Buffer(rearranged_bytes);
    }
    const std::int32_t zero_point = integer_recipe(site) != nullptr ? integer_recipe(site)->weight_zero_point : 0;
    const auto pack = [this, zero_point](const std::byte* stored, std::byte* packed) {
      pack_parts(stored, zero_point, packed);
    };
    weights_ = PackedWeights(site.in()[1], layout(), packed_bytes_, pack, resources);
    if (site.in()[1].has_data()) {
      rearranged_ = {};
    }
  }

  void run(ir::Operands in, ir::Operands out, plan::Resources& resources) override {
    refresh(in);
    const Job job = {in, Image::of(in[0]), Image::of(out[0]), weights_.for_run(in[1], resources)};
    const Size parts = std::ssize(products_);
    // The parts of one block come together: they read and write the same cache lines.
    products_[0].blocking.run(resources.threads, blocks_per_part_ * parts, [&](Size index, int thread) {
      const Product& product = products_[index % parts];
      if (index / parts < product.blocking.count()) {
        compute(job, product, product.blocking[index / parts], resources.scratch.of_thread(thread));
      }
    });
  }

  std::optional<Demands> demands() const override {
    const Product& first = products_[0];
    const double cycles =
        first.gemm.cycles_per_row() * static_cast<double>(first.x.sweep.output * std::ssize(products_));
    if (is_transposed_ || weights_.constant() == nullptr) {
      return std::nullopt;
    }
    return Demands{first.y.sweep, cycles, static_cast<Size>(packed_bytes_), scratch_bytes_};
  }

  void refresh(ir::Operands in) override {
    for (Product& product : products_) {
      product.gemm.output_stage().refresh(in);
    }
  }

  void compute_rows(ir::Operands in, const Image& input, const Image& output, Size begin, Size end,
                    std::byte* scratch) const override {
    for (const Product& product : products_) {
      const Size width = product.x.sweep.output;
      compute({in, input, output, weights_.constant()}, product,
              {begin * width, (end - begin) * width, 0, product.gemm.columns()}, scratch);
    }
  }

 private:
  struct Job {
    ir::Operands in;
    Image input;
    Image output;
    const std::byte* weights;
  };

  std::string layout() const {
    std::string text = fmt::format("conv {} in {} parts", filter_.shape, products_.size());
    // The parts of a plain convolution are all alike.
    for (const Product& part : std::span(products_).first(is_transposed_ ? products_.size() : 1)) {
      text += fmt::format(", taps {}+{} {}+{}, {} pixels {} apart, {}", part.y.first_tap, part.y.tap_step,
                          part.x.first_tap, part.x.tap_step, part.pixels, part.pixel_tap_step,
                          part.gemm.layout({nullptr, filter_.dtype, 1, 0}));
    }
    return text;
  }

  void pack_parts(const std::byte* stored, std::int32_t zero_point, std::byte* packed) const {
    for (const Product& part : products_) {
      const std::byte* weights = rearranged_.data();
      if (weights != nullptr) {
        rearrange_filter(part, {filter_, const_cast<std::byte*>(stored)}, zero_point, rearranged_.data());
      } else {
        weights = stored + part.first_output_channel * part.gemm.depth() * dtype_size(filter_.dtype);
      }
      part.gemm.pack({weights, filter_.dtype, 1, part.gemm.depth()}, packed + part.panels_offset);
    }
  }

  void compute(const Job& job, const Product& product, const Blocking::Block& block, std::byte* scratch) const {
    const Size height = product.y.sweep.output;
    const Size width = product.x.sweep.output;
    for (Size next = block.first_row, end = next + block.rows; next < end;) {
      Patch patch = {next / width / height, next / width % height, next % width, 1};
      patch.columns = std::min({product.patch.columns, width - patch.x, end - next});
      if (patch.columns == width) {
        patch.rows = std::min({product.patch.rows, height - patch.y, (end - next) / width});
      }
      product.canvas.fill(job.input, patch, product.first_input_channel, scratch);
      multiply(job, product, patch, block, scratch);
      next += patch.rows * patch.columns;
    }
  }

  void multiply(const Job& job, const Product& product, const Patch& patch, const Blocking::Block& block,
                const std::byte* canvas) const {
    const Size channels = output_[3];
    const Size stride = product.x.output_step * product.pixels * channels;
    const bool rows_join = !is_transposed_ && output_[2] % product.pixels == 0;
    const Size lines = rows_join ? 1 : patch.rows;
    for (Size line = 0; line < lines; ++line) {
      const Size row = patch.image * output_[1] + product.y.first_output + (patch.y + line) * product.y.output_step;
      const Size start =
          product.x.first_output * channels + patch.x * stride + product.first_output_channel + block.first_column;
      std::byte* results = job.output[row] + start * result_size_;
      const auto make = [&](Size first, Size count, Size columns) {
        product.gemm.multiply(
            {canvas, count, 0, &product.window_offsets[line * patch.columns + first], product.run_offsets.data()},
            job.weights + product.panels_offset,
            {results + first * stride * result_size_, stride, block.first_column, columns});
      };
      // The last window of a row may make fewer pixels than the others.
      const Size count = patch.rows * patch.columns / lines;
      const Size odd_pixels = patch.x + patch.columns == product.x.sweep.output ? output_[2] % product.pixels : 0;
      const Size whole = odd_pixels > 0 ? count - 1 : count;
      if (whole > 0) {
        make(0, whole, block.columns);
      }
      if (odd_pixels > 0) {
        make(whole, 1, odd_pixels * channels);
      }
      tail_.apply(job.in, {results, row * output_[2] * channels + start, stride / product.pixels,
                           whole * product.pixels + odd_pixels, block.columns / product.pixels});
    }
  }

  ir::TensorType filter_;
  Shape output_;
  Size result_size_;
  bool is_transposed_;
  Tail tail_;
  std::vector<Product> products_;
  Size blocks_per_part_ = 0;
  Size scratch_bytes_ = 0;
  std::size_t packed_bytes_ = 0;
  Buffer rearranged_;  ///< Where a part's weights are brought together on their way to being packed.
  PackedWeights weights_;
};

std::optional<plan::Refusal> refuse_convolution(const ir::Window& window, const plan::Site& site) {
  return window.rank() != 2 ? plan::Refusal{"it convolves over two axes only"} : refuse_product(site);
}

plan::Plan plan_by_windows(const plan::Site& site) {
  return {fmt::format("{}_gemm_{}", site.node->op.name(), site.in()[0].dtype), plan::construct<ConvKernel>};
}

}  // namespace

plan::Lowering lower(const ir::Conv& conv, const plan::Site& site) {
  if (weighs_runs(site)) {
    return plan_weighing(site);
  }
  if (const std::optional<plan::Refusal> refusal = refuse_convolution(conv.window, site)) {
    return *refusal;
  }
  // Each gives nothing for a convolution that is not its kind.
  for (const auto plan_special : {plan_pointwise, plan_column, plan_depthwise, plan_winograd}) {
    if (std::optional<plan::Plan> plan = site.is_static ? plan_special(site) : std::nullopt) {
      return *plan;
    }
  }
  return plan_by_windows(site);
}

plan::Lowering lower(const ir::ConvTranspose& conv, const plan::Site& site) {
  if (std::ranges::any_of(conv.window.axes, [](const ir::Window::Axis& axis) { return axis.dilation != 1; })) {
    return plan::Refusal{"it does not dilate a transposed convolution"};
  }
  if (const std::optional<plan::Refusal> refusal = refuse_convolution(conv.window, site)) {
    return *refusal;
  }
  return plan_by_windows(site);
}

}  // namespace litho::cpu
