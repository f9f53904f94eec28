#include "plan/network.h"

#include "os/memory.h"

namespace kiln::plan {
namespace {

RowHistory::Layout history_layout(const Network& network) {
  if (!network.is_stateful) return {};
  const int64_t rows = std::max<int64_t>(network.interface.window, 1);
  if (network.encoder) return network.encoder->history_layout(rows);
  RowHistory::Layout layout{.rows = rows, .item_bytes = sizeof(float)};
  for (const Port& port : network.interface.inputs) {
    layout.columns.push_back({.name = port.name,
                              .type = port.is_index ? data::Type::int32 : data::Type::real,
                              .width = port.count()});
  }
  return layout;
}

}  // namespace

Network::Network(Compiled compiled, Intern intern)
    : Compiled(std::move(compiled)),
      intern(intern),
      is_stateful(has_state()),
      leaves_gaps(encoding && encoding->leaves_gaps()),
      encoder(encoding ? std::make_unique<RowEncoder>(encoding, centres, is_stateful, intern)
                       : nullptr),
      history(history_layout(*this)),
      group_sizes{executable.state_floats(), encoder ? encoder->remembered() : 0, history.words(),
                  carries},
      // So that a batch's buffers stay in the L2 cache.
      largest_batch(std::clamp<int64_t>((1 << 17) / executable.buffer_floats(), 1, most_in_batch)),
      result_width(!encoding             ? 0
                   : gives_probabilities ? encoding->output_width()
                                         : encoding->prediction_width()) {
  const int64_t floats = executable.buffer_floats() + executable.scratch_floats();
  check_fits_in_memory(static_cast<double>(4 * floats + group_sizes.bytes()), "the plan's buffers");
}

std::vector<runtime::StepReport> Network::explain() const {
  std::vector<runtime::StepReport> reports = executable.reports();
  if (encoder) {
    reports.insert(reports.begin(), {.operation = "encode",
                                     .engine = "kiln",
                                     .size = {encoding->input_width() + encoding->index_width()},
                                     .state_bytes = 8 * group_sizes.latest});
  }
  return reports;
}

}  // namespace kiln::plan
