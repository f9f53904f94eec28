// A window is a tensor narrowed to one batch. It remembers the tensor that it was narrowed from, so
// restoring a slice of a larger tensor gives that slice, and not the whole storage.
#pragma once

#include "tensor/aten.h"

namespace kiln::data {

// The tensor that a window was narrowed from, or the tensor itself if it is not a window.
Tensor whole_of(const Tensor& tensor);

// Where the next batch starts: 0 unless the tensor is a window along this dimension.
int64_t window_end(const Tensor& tensor, int64_t dimension);

// With `in_place`, every holder of the tensor sees the change, and otherwise only this one.
// A tensor that autograd tracks is never changed in place.
void show_window(Tensor& tensor, int64_t dimension, int64_t first, int64_t count, bool in_place);
void show_whole(Tensor& tensor, bool in_place);

}  // namespace kiln::data
