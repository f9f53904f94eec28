#include "compile/access.h"

#include <numeric>

namespace kiln::compile {
namespace {

using graph::Address;

bool continues(Address previous, Address next) {
  return graph::is_of_node(next) ? next == previous + 1 : !graph::is_of_node(previous);
}

// Narrows a width so that a row can start at this position, and read from this address.
int64_t broken_at(int64_t width, int64_t position, Address address) {
  return std::gcd(std::gcd(width, position),
                  graph::is_of_node(address) ? graph::index_of(address) : 0);
}

int32_t row_at(Address address, int64_t width) {
  return graph::is_of_node(address) ? static_cast<int32_t>(graph::index_of(address) / width) : -1;
}

}  // namespace

bool is_contiguous_run(std::span<const Address> addresses) {
  return graph::is_of_node(addresses[0]) &&
         std::ranges::adjacent_find(addresses, std::not_fn(continues)) == addresses.end();
}

int64_t contiguous_runs_in(std::span<const Address> addresses) {
  int64_t count = 1;
  for (size_t i = 1; i < addresses.size(); ++i) count += !continues(addresses[i - 1], addresses[i]);
  return count;
}

runtime::RowTable rows_of(std::span<const Address> addresses, int64_t most_width) {
  runtime::RowTable table{most_width};
  for (int64_t i = 0; i < std::ssize(addresses); ++i) {
    if (i > 0 && continues(addresses[i - 1], addresses[i])) continue;
    table.width = broken_at(table.width, i, addresses[i]);
  }
  for (size_t i = 0; i < addresses.size(); i += table.width) {
    table.rows.push_back(row_at(addresses[i], table.width));
  }
  return table;
}

runtime::PoolStep pool_over(const graph::Operand& taps, const graph::Pool& pool) {
  const int64_t results = std::ssize(pool.factors);
  int64_t width = results;
  for (int64_t i = 0; i < std::ssize(taps); ++i) {
    const int64_t result = i / pool.taps;
    const bool goes_on = result > 0 && pool.factors[result] == pool.factors[result - 1] &&
                         continues(taps[i - pool.taps], taps[i]);
    if (!goes_on) width = broken_at(width, result, taps[i]);
  }
  runtime::PoolStep step{.table = {width}, .taps = pool.taps};
  for (int64_t result = 0; result < results; result += width) {
    step.factors.push_back(pool.factors[result]);
    for (const Address tap : std::span(taps).subspan(result * pool.taps, pool.taps)) {
      step.table.rows.push_back(row_at(tap, width));
    }
  }
  return step;
}

std::optional<runtime::ProductStep::Matrices> strided_matrices(const graph::Operand& operand,
                                                               int64_t rows, int64_t columns) {
  const int64_t stride = rows > 1 ? operand[columns] - operand[0] : columns;
  if (stride < columns || graph::sources_of(operand).size() != 1) return std::nullopt;
  runtime::ProductStep::Matrices matrices{.stride = static_cast<int32_t>(stride)};
  for (int64_t row = 0; row < std::ssize(operand) / columns; ++row) {
    const auto own = std::span(operand).subspan(row * columns, columns);
    if (!is_contiguous_run(own) ||
        own[0] != operand[(row - row % rows) * columns] + row % rows * stride) {
      return std::nullopt;
    }
    if (row % rows == 0) matrices.starts.push_back(graph::index_of(own[0]));
  }
  return matrices;
}

}  // namespace kiln::compile
