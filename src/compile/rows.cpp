#include "compile/rows.h"

namespace kiln::compile {

int64_t row_width(const graph::Node& node) {
  if (const auto* linear = node.as<graph::Linear>()) return linear->bias.numel();
  if (const auto* norm = node.as<graph::Normalize>()) return norm->scale.numel();
  if (const auto* softmax = node.as<graph::Softmax>()) return softmax->width;
  if (const auto* lookup = node.as<graph::Lookup>()) return lookup->table.size(1);
  if (const auto* curves = node.as<graph::Interpolate>()) {
    return curves->values.size(0) * curves->values.size(2);
  }
  return node.as<graph::Elementwise>() || node.as<graph::Copy>() || node.as<graph::Pool>() ? 1 : 0;
}

graph::Node with_rows(const graph::Node& node, int64_t width, std::span<const int32_t> rows) {
  const int64_t all = node.count() / width;
  graph::Node result = node;
  if (std::ssize(rows) == all) return result;
  for (graph::Operand& operand : result.operands) operand = parts_of(operand, all, rows);
  if (auto* pool = result.as<graph::Pool>()) pool->factors = parts_of(pool->factors, all, rows);
  resize(result, std::ssize(rows) * width);
  return result;
}

void resize(graph::Node& node, int64_t count) {
  const int64_t before = node.count();
  for (int64_t& size : node.sizes) {
    if (count % (before / size) != 0) continue;
    size = count / (before / size);
    return;
  }
  node.sizes = {count};
}

}  // namespace kiln::compile
