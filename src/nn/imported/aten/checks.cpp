// Keeps an exported program from behaving as in training. Arguments on which an operator would
// crash are for the guards, in ops/guards/.
#include "nn/imported/aten/allowed.h"
#include "ops/name_patterns.h"

namespace kiln::nn::imported {
namespace {

using ops::is_among;

void check_keeps_statistics(const AtenCall& call) {
  const bool uses_batch = call[call["training"].isNone() ? "use_input_stats" : "training"].toBool();
  if (uses_batch && (call["running_mean"].isTensor() || call["running_var"].isTensor())) {
    fail("it updates running statistics: call eval() on the network before exporting it");
  }
}

void drop_only_in_training(const AtenCall& call) {
  if (call.settings.training) return;
  call.set("train", false);
  call.set("training", false);
  call.set("dropout_p", 0.0);
}

struct CheckRow {
  std::string_view names;
  AtenCheck check;
};

constexpr CheckRow check_rows[] = {
    {"batch_norm instance_norm", check_keeps_statistics},
    {"*dropout rrelu scaled_dot_product_attention", drop_only_in_training},
};

}  // namespace

std::vector<AtenCheck> checks_for(std::string_view name) {
  std::vector<AtenCheck> checks;
  for (const CheckRow& row : check_rows) {
    if (is_among(name, row.names)) checks.push_back(row.check);
  }
  return checks;
}

}  // namespace kiln::nn::imported
