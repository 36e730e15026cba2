#include "backends/cpu/micro/attention.h"
#include "backends/cpu/micro/depthwise.h"
#include "backends/cpu/micro/dot.h"
#include "backends/cpu/micro/dynamic_product.h"
#include "backends/cpu/micro/elementwise.h"
#include "backends/cpu/micro/gemm.h"
#include "backends/cpu/micro/pack.h"
#include "backends/cpu/micro/pool.h"
#include "backends/cpu/micro/reduce.h"
#include "backends/cpu/micro/resize.h"
#include "backends/cpu/micro/signal.h"
#include "backends/cpu/micro/winograd.h"

#if defined(LITHO_SPLIT_PRODUCTS)
#include "backends/cpu/micro/nibble_product.h"
#include "backends/cpu/micro/split_product.h"
#endif

namespace litho::cpu::LITHO_ISA {

extern const Microkernels kMicrokernels;

constinit const Microkernels kMicrokernels = {
    .name = LITHO_ISA_NAME,
    .panel_columns = kWide,
    .tile_rows = kTileRows,
    .pair_cost = kPairCost,
#ifdef LITHO_BYTE_PRODUCTS
    .bytes = {.has_signed_rows = kSignedRows, .pack = pack_bytes, .gather = gather_bytes, .gemm = gemm_bytes},
#endif
    .pack_f32 = pack_f32,
    .pack_i16 = pack_i16,
    .gemm_f32 = gemm_f32,
    .gemm_i16 = gemm_i16,
    .gemm_i16_by_bytes = gemm_i16_by_bytes,
#if defined(LITHO_SPLIT_PRODUCTS)
    .split = &kSplitKernels,
#endif
    .dots_f32 = dots_f32,
    .dots_8 = dots_8,
    .requantize = requantize,
    .requantize_to_words = requantize_to_words,
    .weigh_runs = weigh_runs,
    .widen = widen_runs,
    .gather_f32 = gather_f32,
    .transpose_32 = transpose_32,
    .depthwise_f32 = depthwise_f32,
    .depthwise_i8 = depthwise_integer<std::int8_t>,
    .depthwise_u8 = depthwise_integer<std::uint8_t>,
    .depthwise_i16 = depthwise_integer<std::int16_t>,
    .pack_depthwise = pack_depthwise,
    .winograd_f32 = {kWinograd<2, float>, kWinograd<4, float>},
    .winograd_i16 = {kWinograd<2, std::int16_t>, kWinograd<4, std::int16_t>},
    .max_pool_f32 = max_pool_f32,
    .average_pool_f32 = average_pool_f32,
    .root_mean_square_pool_f32 = root_mean_square_pool_f32,
    .arg_max_pool_f32 = arg_max_pool_f32,
    .max_pool_16 = max_pool_16,
    .average_pool_16 = average_pool_16,
    .max_pool_8 = max_pool_8,
    .average_pool_8 = average_pool_8,
    .unary_f32 = unary_f32,
    .binary_f32 = binary_f32,
    .binary_8 = binary_8,
    .clamp_f32 = clamp_f32,
    .lookup = lookup,
    .quantize = quantize,
    .dequantize = dequantize,
    .column_sums_f32 = column_sums_f32,
    .column_sums_8 = column_sums_8,
    .sum_f32 = sum_f32,
    .sum_8 = sum_8,
    .softmax_f32 = softmax_f32,
    .exponentials_8 = exponentials_8,
    .probabilities_8 = probabilities_8,
    .norm_f32 = norm_f32,
    .attend = attend,
    .quantize_row = quantize_row,
    .scale_sums = scale_sums,
#if defined(LITHO_SPLIT_PRODUCTS)
    .multiply_nibbles = multiply_nibbles,
#else
    .multiply_nibbles = nullptr,
#endif
    .stretch_f32 = stretch_f32,
    .blend_f32 = blend_f32,
    .stretch_i8 = stretch_i8,
    .blend_i8 = blend_i8,
    .scale_u8 = scale_u8,
    .bilinear_u8 = bilinear_u8,
    .real_fft = real_fft,
    .magnitudes = magnitudes,
};

}  // namespace litho::cpu::LITHO_ISA
