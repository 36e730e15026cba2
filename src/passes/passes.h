/// Rewrites of a graph that keep its results, and every rounding of a quantised one. Floats change only by rounding.
/// Constants are folded earlier, as the graph is built. Each pass takes time in proportion to the graph's size.
#pragma once

#include "ir/builder.h"

namespace litho::passes {

class Editor;

/// Bypasses nodes that hand on their operand unchanged, and makes one reshape of several.
void remove_no_ops(Editor& editor);
/// Merges equal small constants, and then nodes that do the same to the same operands.
void remove_duplicates(Editor& editor);

/// Makes one dilated convolution of one between space-to-batch and batch-to-space.
void contract_dilations(Editor& editor);
/// Makes one function of swish, hard-swish, GELU or PReLU that is written out in float arithmetic.
void contract_activations(Editor& editor);
/// Makes a `Norm` of layer or RMS normalisation that is written out.
void contract_norms(Editor& editor);
/// Makes an `Attention` of two products with a softmax between them, and of the views around them.
void contract_attention(Editor& editor);
/// Makes one table of elementwise nodes that depend on one 8-bit tensor alone and give another.
void make_tables(Editor& editor);

/// Makes one copy of views in a row, and a reshape of a view that moves nothing.
void compose_views(Editor& editor);
/// Runs nodes that do not care about the order of axes in the order that saves the most transposing.
void choose_layouts(Editor& editor);
/// Has a matrix product read a transposed operand where it lies.
void absorb_transposes(Editor& editor);

/// Makes padding before a convolution or a max pool, and cropping after a convolution, part of the window's own.
void fold_padding(Editor& editor);
/// Makes float arithmetic with a constant for each channel part of a neighbouring product's weights and bias.
void fold_scales(Editor& editor);
/// Computes only the pixels that a later stride keeps.
void skip_unread_pixels(Editor& editor);
/// Makes elementwise nodes the tail of the node whose result they alone read.
void fuse_tails(Editor& editor);

/// Moves a convolution or a pool down to just before the one that alone reads it, so that they can run together.
void order_chains(ir::Graph& graph);

/// Runs every pass, on subgraphs too, and drops the nodes and the constants that no output or effect needs.
void optimize(ir::Graph& graph, ir::Evaluator evaluate);

}  // namespace litho::passes
