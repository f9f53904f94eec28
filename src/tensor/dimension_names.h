// Operations on the names of dimensions, as in PyTorch's named tensors. annotations.h stores them.
#pragma once

#include "k/value.h"
#include "tensor/annotations.h"

namespace kiln::tensor {

// "`sym`time"
std::string names_text(const Names& names);

// With a wildcard for each dimension that has no name.
Names names_or_wildcards(const Tensor& tensor);

// Fails unless a user may give the tensor these names.
void check_names(const Tensor& tensor, const Names& names);

// Fails if `output` has names that differ from those of the result to be written to it.
void check_receives(const Tensor& output, const Names& names);

// Aligns two lists of names from the right, as broadcasting does, and fails where they disagree.
Names unified(const Names& first, const Names& second);

// The indices for a name, or for a list of names and indices. A name gives a negative index, which
// stays valid under broadcasting. Empty for any other value, or if the tensor has no names.
std::optional<std::vector<int64_t>> dimension_indices(const Tensor& tensor, k::View value);

// A view with its dimensions in this order, and one of size 1 for each name that it lacks.
Tensor aligned(const Tensor& tensor, const Names& order);

}  // namespace kiln::tensor
