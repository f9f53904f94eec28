// Read-only tensors that share the memory of q vectors, with no copy. libtorch itself refuses to
// give out a writable pointer to their storage, through any view. Copy-on-write is not used: calls
// that only read run concurrently, and would race to make the copy.
#pragma once

#include "k/value.h"
#include "tensor/aten.h"

namespace kiln::tensor {

inline constexpr std::string_view linked_is_read_only =
    "a linked tensor is read-only; clone it first";

// The vector must be a simple list of a type that has a dtype. Any thread but the main one gets a
// read-only copy, since q frees a thread's heap when the thread ends, whatever references are held.
Tensor linked(k::View vector, at::ScalarType type);

// On the main thread, releases the vectors whose tensors were destroyed on other threads.
void release_dropped_links();

// A copy if the tensor is linked, for the few kernels that ask for write access only to read.
Tensor unlinked(const Tensor& tensor);

// For code that must fail before it changes anything. `check_writable` also refuses a tensor whose
// elements overlap in memory.
void check_not_linked(const Tensor& tensor);
void check_writable(const Tensor& tensor);

}  // namespace kiln::tensor
