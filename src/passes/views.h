/// Arithmetic on strided views, none of which may be empty.
#pragma once

#include <optional>

#include "passes/editor.h"

namespace litho::passes {

using ir::StridedView;

/// The same walk with the fewest axes.
StridedView simplified(const StridedView& view);
/// The same walk with the axes of `shape`, if strides can say that. An axis of size 1 gets a stride of 0.
std::optional<StridedView> with_shape(const StridedView& view, const Shape& shape);
/// The walk over the source that `outer` takes over what `inner` copied out of it, if strides can say that.
std::optional<StridedView> compose(const StridedView& inner, const StridedView& outer);

/// Axis i of the result is axis `order[i]` of the view.
StridedView permuted(const StridedView& view, const PerAxis& order);
/// The axes from the widest stride to the narrowest, after those of size 1.
PerAxis storage_order(const StridedView& view);
/// How an operand is read as it is stretched to `shape`.
StridedView broadcast_view(const Shape& operand, const Shape& shape);
/// Whether it takes the first elements of its source, as they stand.
bool is_in_order(const StridedView& view);
/// The walk that undoes one which takes each of `elements` elements once. Nothing for any other.
std::optional<StridedView> inverse(const StridedView& view, std::int64_t elements);

/// What a plain node, or null, copies out of its first operand, if it is a view with constant bounds.
std::optional<StridedView> view_of(const Editor& editor, const Node* node);
/// The elements of a value along `walk`, in `shape`. It reads past a view that made the value, and copies only if it
/// must.
ValueId add_view(Editor& editor, ValueId id, StridedView walk, const Shape& shape);

}  // namespace litho::passes
