// What can be done with the names of dimensions. annotations.h keeps them.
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

// Fails if the output has names, and a result would give it others.
void check_receives(const Tensor& output, const Names& names);

// Lines two lists up from the right, as broadcasting does, and fails where they disagree.
Names unified(const Names& first, const Names& second);

// What a name stands for, or a list of names and indices. Names count from the end, so that they
// stay true under broadcasting. Empty if the value is no such thing, or the tensor has no names.
std::optional<std::vector<int64_t>> dimension_indices(const Tensor& tensor, k::View value);

// A view with its dimensions in this order, and one of size 1 for each name that it lacks.
Tensor aligned(const Tensor& tensor, const Names& order);

}  // namespace kiln::tensor
