// Scoring a fitted model: takes rows or tables, and returns what `predict` would.
#include "os/memory.h"
#include "score_api/column_binding.h"
#include "score_api/predictions.h"
#include "score_api/scoring.h"

namespace kiln::api {

Value score_rows(args::Objects& objects, plan::Scoring& scoring, View x) {
  const plan::Network& network = scoring.network();
  ColumnBinding binding(objects, scoring.setup(), x);
  const int64_t count = binding.count();

  // A type of its own gets its own thread-local vector, since the plan is using the one for
  // doubles.
  struct Result {
    double value;
  };
  if (count > 1) {
    check_fits_in_memory(
        16 * static_cast<double>(count) * static_cast<double>(network.result_width), "the result");
  }
  const auto size = static_cast<size_t>(count * network.result_width);
  runtime::ScratchVector<Result> scratch(size);
  const std::span results(reinterpret_cast<double*>(scratch.data()), size);
  const data::Encoding& encoding = *network.encoding;
  std::optional<Value> made;
  const auto deliver = [&] {
    made = network.gives_probabilities
               ? probabilities_to_q(encoding, results, count)
               : columns_to_q(encoding.predicted(), scoring.setup().skips || network.leaves_gaps,
                              results, count);
  };
  scoring.score_rows(count, [&](int64_t i) { return binding.row(i); }, results.data(), deliver);

  Value all = made ? std::move(*made) : k::null();
  if (!binding.is_one_row()) return all;
  const View only = all;
  return only.is_simple_list() ? k::atom(only.type(), only.data())
                               : Value::retain(k::Items(only)[0]);
}

}  // namespace kiln::api
