// Finds the access patterns in an operand's addresses that a kernel can read without a copy.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

// Whether the addresses are consecutive, within one node.
bool is_contiguous_run(std::span<const graph::Address> addresses);

// The number of contiguous runs, of values or of padding, in the addresses.
int64_t contiguous_runs_in(std::span<const graph::Address> addresses);

// Describes the addresses as a table of contiguous rows, of the greatest width that divides
// `most_width`. Every address must be of the same node, or be padding.
runtime::RowTable rows_of(std::span<const graph::Address> addresses, int64_t most_width);

// Makes a pooling step, which computes together neighbouring results that read neighbouring values.
runtime::PoolStep pool_over(const graph::Operand& taps, const graph::Pool& pool);

// Describes the operand as matrices of contiguous rows with one row stride, or returns nothing if
// it is not laid out so. The caller sets the result's `from`.
std::optional<runtime::ProductStep::Matrices> strided_matrices(const graph::Operand& operand,
                                                               int64_t rows, int64_t columns);

}  // namespace kiln::compile
