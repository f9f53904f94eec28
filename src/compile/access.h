// The patterns in an operand's addresses that a kernel can follow without a copy.
#pragma once

#include "graph/graph.h"

namespace kiln::compile {

// Whether the addresses are consecutive, within one node.
bool is_stretch(std::span<const graph::Address> addresses);

// How many stretches, of values or of padding, they make.
int64_t stretches_in(std::span<const graph::Address> addresses);

// The addresses, which are all of one node or of none, as the widest rows that divide `most_width`.
runtime::RowTable rows_of(std::span<const graph::Address> addresses, int64_t most_width);

// A pool's taps, for as many neighbouring results at a time as read neighbouring values.
runtime::PoolStep pool_over(const graph::Operand& taps, const graph::Pool& pool);

// Matrices whose rows are stretches at one stride, if these are. `from` is left to the caller.
std::optional<runtime::ProductStep::Matrices> strided_matrices(const graph::Operand& operand,
                                                               int64_t rows, int64_t columns);

}  // namespace kiln::compile
