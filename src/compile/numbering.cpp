#include "compile/numbering.h"

#include <numeric>

#include "base/hash.h"
#include "compile/rows.h"

namespace kiln::compile {

using graph::Address;
using graph::Node;
using graph::Operand;

void Numbering::extend() {
  while (nodes_.size() < graph_.nodes.size()) {
    nodes_.push_back(numbered(graph_.nodes[nodes_.size()]));
  }
}

int32_t Numbering::youngest_of(std::span<const Address> addresses) const {
  int32_t youngest = timeless;
  for (const Address each : addresses) youngest = std::min(youngest, age_of(each));
  return youngest;
}

Address Numbering::series_of(Address address) const {
  const graph::Id node = graph::node_of(address);
  const int64_t width = nodes_[node].width;
  return graph::address(node, row_at(address).series * width + graph::index_of(address) % width);
}

Numbering::Rows Numbering::numbered(const Node& node) const {
  if (node.as<graph::Constant>()) return {};
  if (const int64_t width = row_width(node)) return numbered_by_row(node, width);
  Rows result{node.count()};
  if (node.as<graph::Input>()) {
    result.width /= steps_;
    const auto last = static_cast<int32_t>(steps_ - 1);
    for (int32_t age = last; age >= 0; --age) result.rows.push_back({last, age});
    return result;
  }
  const auto* layer = node.as<graph::Recurrent>();
  if (layer && layer->order == graph::Recurrent::Order::staggered) {
    // The last step is taken one tick before the window's last, and the final cell state with it.
    result.width = layer->weight.size(1);
    const int64_t outputs = std::ssize(node.operands[0]) / layer->weight.size(0);
    for (int32_t row = 0; row < node.count() / result.width; ++row) {
      const int64_t age = row < outputs ? layer->steps - row % layer->steps : 1;
      result.rows.push_back({row, static_cast<int32_t>(age)});
    }
    return result;
  }
  // An external call may fail, so it has age 0 and is never computed ahead of its tick.
  int32_t age = node.as<graph::External>() ? 0 : timeless;
  for (const Operand& operand : node.operands) age = std::min(age, youngest_of(operand));
  result.rows = {{0, age}};
  return result;
}

void Numbering::describe(const Node& node, int64_t rows, int64_t row, int32_t age,
                         std::vector<int64_t>& key) const {
  constexpr int64_t is_constant = -1, is_padding = -2;
  key.clear();
  if (const auto* pool = node.as<graph::Pool>()) {
    key.push_back(std::bit_cast<int32_t>(pool->factors[row]));
  }
  for (const Operand& operand : node.operands) {
    const size_t each = operand.size() / rows;
    for (const Address read : std::span(operand).subspan(row * each, each)) {
      if (is_computed(read)) {
        const int32_t own = age_of(read);
        key.insert(key.end(), {series_of(read), own == timeless ? own : own - age});
      } else if (graph::is_of_node(read)) {
        // A constant is compared by value and not by address, since it may repeat a value for each
        // step.
        const Tensor& all = graph_.nodes[graph::node_of(read)].as<graph::Constant>()->values;
        int32_t bits = 0;
        std::memcpy(&bits, static_cast<const float*>(all.const_data_ptr()) + graph::index_of(read),
                    sizeof bits);
        key.insert(key.end(), {bits, is_constant});
      } else {
        key.insert(key.end(), {read, is_padding});
      }
    }
  }
}

Numbering::Rows Numbering::numbered_by_row(const Node& node, int64_t width) const {
  const int64_t count = node.count() / width;
  Rows result{width, std::vector<Row>(count, {0, timeless})};
  for (const Operand& operand : node.operands) {
    const size_t each = operand.size() / count;
    for (size_t i = 0; Row& row : result.rows) {
      row.age = std::min(row.age, youngest_of(std::span(operand).subspan(i++ * each, each)));
    }
  }
  std::vector<int32_t> youngest_first(count);
  std::iota(youngest_first.begin(), youngest_first.end(), 0);
  std::ranges::stable_sort(youngest_first, {}, [&](int32_t row) { return result.rows[row].age; });

  std::unordered_map<std::vector<int64_t>, int32_t, DataHash> series;
  std::vector<int64_t> key;
  for (const int32_t row : youngest_first) {
    describe(node, count, row, result.rows[row].age, key);
    result.rows[row].series = series.try_emplace(key, row).first->second;
  }
  return result;
}

}  // namespace kiln::compile
