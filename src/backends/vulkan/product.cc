#include "backends/vulkan/product.h"

#include <numeric>
#include <utility>

#include "backends/vulkan/packing.h"
#include "backends/vulkan/tiling.h"

namespace litho::vulkan {
namespace {

std::int64_t common_divisor(std::initializer_list<std::int64_t> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), std::int64_t{0},
                         [](std::int64_t a, std::int64_t b) { return std::gcd(a, b); });
}

/// How many of the input's elements along the depth can be read at once, up to `most`.
std::int64_t input_alignment(const Geometry& shape, std::int64_t most) {
  return shape.input_depth_stride != 1 ? 1
                                       : common_divisor({most, shape.depth, shape.input_offset, shape.pixel_stride,
                                                         shape.inner.input_stride, shape.outer.input_stride});
}

/// How weights that are not packed can be read.
std::string_view weight_access(const Geometry& shape, bool is_float) {
  const auto is_aligned = [&](std::int64_t stride, std::int64_t count, std::int64_t other_stride) {
    return stride == 1 && common_divisor({4, count, other_stride, shape.weight_offset, shape.weight_tap_stride,
                                          shape.inner.weight_stride, shape.outer.weight_stride}) == 4;
  };
  if (is_float && is_aligned(shape.weight_column_stride, shape.columns, shape.weight_depth_stride)) {
    return "ALIGNED_COLUMNS";
  }
  return is_aligned(shape.weight_depth_stride, shape.depth, shape.weight_column_stride) ? "ALIGNED_DEPTH" : "STRIDED";
}

/// Writes the tuned shader of one pass.
class ProductWriter {
 public:
  ProductWriter(gpu::Pass& pass, Program& program, const Traits& traits, const Geometry& shape)
      : pass_(pass),
        program_(program),
        traits_(traits),
        shape_(shape),
        input_type_(program.tensors[pass.inputs[0]].dtype),
        weights_(program.tensors[pass.inputs[1]]),
        is_float_(!is_8_bit(input_type_)) {}

  std::optional<Launch> write() {
    const bool is_one_matrix =
        shape_.groups > 1 || (shape_.inner.weight_stride == 0 && shape_.outer.weight_stride == 0);
    std::optional<PackedWeights> packed;
    if (weights_.data != nullptr && is_one_matrix) {
      packed = shape_.is_depthwise()
                   ? pack_for_depthwise(weights_, shape_, pass_.product->weight_zero_point, traits_.fp16)
                   : pack_for_product(weights_, shape_, traits_.fp16);
    }
    // The rounds of all loops, with room for those that the driver does not unroll.
    const std::int64_t rounds = shape_.taps() * (2 + ceil_div(shape_.depth, 4));
    if (rounds > gpu::kMaxIterations || (shape_.is_depthwise() && !packed) ||
        (packed && std::cmp_greater(packed->tensor.bytes(), traits_.max_tensor_bytes))) {
      return std::nullopt;
    }
    begin();
    if (packed) {
      pass_.inputs[1] = program_.add(packed->tensor);
      program_.packings[pass_.inputs[1]] = std::move(packed->packing);
    }
    Launch launch = shape_.is_depthwise() ? write_depthwise() : write_tiled(packed.has_value());
    launch.work = shape_.planes() * shape_.rows() * shape_.columns * shape_.taps() * shape_.depth;
    launch.scatters = !quads_are_whole();
    return launch;
  }

 private:
  void define(std::string_view macro, std::int64_t value) { pass_.define(macro, std::to_string(value)); }

  void set(std::initializer_list<std::pair<std::string_view, std::int64_t>> parameters) {
    for (const auto& [macro, value] : parameters) {
      pass_.set(macro, value);
    }
  }

  void set_sweep(const ir::Sweep& sweep, std::string_view axis, std::string_view extent) {
    set({{fmt::format("kInput{}", extent), sweep.input},
         {fmt::format("k{}", extent), sweep.output},
         {fmt::format("kTaps{}", axis), sweep.taps},
         {fmt::format("kStride{}", axis), sweep.stride},
         {fmt::format("kDilation{}", axis), sweep.dilation},
         {fmt::format("kPadding{}", axis), sweep.padding}});
  }

  bool quads_are_whole() const { return (shape_.is_depthwise() ? shape_.outputs() : shape_.columns) % 4 == 0; }

  void begin() {
    gpu::Tensor& result = program_.tensors[pass_.output];
    if (traits_.fp16 && result.dtype == DType::Float32 && quads_are_whole() && result.kind == gpu::Tensor::Result &&
        std::ranges::count(program_.outputs, pass_.output) == 0) {
      result.dtype = DType::Float16;
    }
    pass_.source = pass_.product->epilogue;
    define("SUMS_ARE_FLOAT", is_float_);
    define("QUADS_ARE_WHOLE", quads_are_whole());
    set_sweep(shape_.x, "X", "Width");
    set_sweep(shape_.y, "Y", "Height");
    set({{"kPixelStride", shape_.pixel_stride}, {"kOutputs", shape_.outputs()}});
    pass_.include("vulkan/glsl/sums.glsl");
  }

  void name_kernel(const std::string& name) {
    pass_.name = name;
    if (std::ranges::count(program_.passes, pass_.layer, &gpu::Pass::layer) == 1) {
      program_.layers[pass_.layer].kernel_name = name;
    }
  }

  Launch write_depthwise() {
    const std::int64_t quads = ceil_div(shape_.outputs(), 4);
    const std::int64_t lines = shape_.images * shape_.y.output;
    const Tiling tiling = choose_depthwise_tiling({.rows = shape_.rows(), .quads = quads}, traits_);
    const std::int64_t tile_rows = std::min(tiling.tile_rows, shape_.x.output);
    define("TILE_ROWS", tile_rows);
    define("INPUT_IS_ALIGNED", shape_.columns == 1 && shape_.groups % 4 == 0);
    set({{"kQuads", quads},
         {"kLines", lines},
         {"kMultiplier", shape_.columns},
         {"kInputZero", pass_.product->input_zero_point}});
    pass_.include("vulkan/glsl/depthwise.glsl");
    name_kernel(fmt::format("depthwise {}x4", tile_rows));
    return {tiling.group_size(), ceil_div(lines * ceil_div(shape_.x.output, tile_rows) * quads, tiling.group_size())};
  }

  Launch write_tiled(bool is_packed) {
    const std::int64_t alignment = input_alignment(shape_, is_float_ ? 4 : 16);
    const std::int64_t step = std::max<std::int64_t>(alignment, 4);
    const std::int64_t phases = shape_.is_transposed ? shape_.planes() : 1;
    const ProductSize size = {.planes = shape_.planes(),
                              .rows = shape_.rows(),
                              .quads = ceil_div(shape_.columns, 4),
                              .taps = ceil_div(shape_.taps(), phases),
                              .steps = ceil_div(shape_.depth, step),
                              .step_words = is_float_ ? 4 : step / 4};
    define("IS_TRANSPOSED", shape_.is_transposed);
    define("INPUT_IS_ALIGNED", alignment >= 4);
    define("STEP_WORDS", size.step_words);
    pass_.define("WEIGHTS", is_packed ? "PACKED" : weight_access(shape_, is_float_));
    set_planes();
    set_weights(is_packed, size);
    const Tiling tiling = choose_tiling(size, traits_);
    set_tiling(tiling, size);
    if (!is_float_) {
      define("HAS_DOT_PRODUCT", traits_.has_dot_product);
      set({{"kInputFlip", sign_flip(input_type_)},
           {"kInputZero", pass_.product->input_zero_point - sign_flip(input_type_)},
           {"kWeightFlip", sign_flip(weights_.dtype)},
           {"kWeightZero", pass_.product->weight_zero_point - sign_flip(weights_.dtype)}});
    }
    pass_.include("vulkan/glsl/product.glsl");
    name_kernel(fmt::format("tiled {}x{}{}", tiling.tile_rows, tiling.tile_quads * 4,
                            tiling.slices > 1 ? fmt::format(" in {} slices", tiling.slices) : ""));
    return {tiling.group_size(), tiling.groups(size)};
  }

  void set_planes() {
    set({{"kPlanes", shape_.planes()},
         {"kInnerPlanes", shape_.inner.count},
         {"kRows", shape_.rows()},
         {"kColumns", shape_.columns},
         {"kDepth", shape_.depth},
         {"kIsPadded", shape_.is_padded()},
         {"kInputOffset", shape_.input_offset},
         {"kInputDepthStride", shape_.input_depth_stride},
         {"kInputInnerStride", shape_.inner.input_stride},
         {"kInputOuterStride", shape_.outer.input_stride},
         {"kOutputInnerStride", shape_.inner.output_stride},
         {"kOutputOuterStride", shape_.outer.output_stride},
         {"kChannelInnerStride", shape_.groups > 1 ? shape_.columns : 0},
         {"kOutputWidth", shape_.result_width},
         {"kOutputHeight", shape_.result_height}});
  }

  /// Strides in packed weights count quads.
  void set_weights(bool is_packed, const ProductSize& size) {
    const std::int64_t line = shape_.groups * size.quads;
    set({{"kWeightOffset", is_packed ? 0 : shape_.weight_offset},
         {"kWeightInnerStride", is_packed && shape_.groups > 1 ? size.quads : shape_.inner.weight_stride},
         {"kWeightOuterStride", shape_.outer.weight_stride},
         {"kWeightTapStride", is_packed ? size.steps * size.step_words * line : shape_.weight_tap_stride},
         {"kWeightDepthStride", is_packed ? line : shape_.weight_depth_stride},
         {"kWeightColumnStride", shape_.weight_column_stride}});
  }

  void set_tiling(const Tiling& tiling, const ProductSize& size) {
    define("TILE_ROWS", tiling.tile_rows);
    define("TILE_QUADS", tiling.tile_quads);
    define("IS_SLICED", tiling.slices > 1);
    set({{"kQuads", size.quads},
         {"kSteps", size.steps},
         {"kTurns", ceil_div(size.steps, tiling.slices)},
         {"kSlices", tiling.slices},
         {"kRowLanes", tiling.row_lanes},
         {"kQuadLanes", tiling.quad_lanes},
         {"kRowGroups", tiling.row_groups(size)},
         {"kQuadGroups", tiling.quad_groups(size)}});
  }

  gpu::Pass& pass_;
  Program& program_;
  const Traits& traits_;
  const Geometry& shape_;
  DType input_type_;
  gpu::Tensor weights_;
  bool is_float_;
};

}  // namespace

std::optional<Launch> launch_product(gpu::Pass& pass, Program& program, const Traits& traits) {
  const std::optional<Geometry> shape = Geometry::of(*pass.product);
  return shape ? ProductWriter(pass, program, traits, *shape).write() : std::nullopt;
}

}  // namespace litho::vulkan
