// The reader of saved plans. A plan that loads is then scored, prepared, swapped and saved again,
// so that one which would read outside its buffers does so here.
#include <set>
#include <thread>

#include "fuzz.h"
#include "os/memory.h"
#include "plan/file.h"
#include "plan/scoring.h"
#include "plan/swapping.h"

namespace {

using namespace kiln;
using namespace kiln::plan;

std::set<std::string> symbols;
const char* intern(const char* text) { return symbols.emplace(text).first->c_str(); }

// Of what lies between a file's header and its checksum.
PlanPointer plan_in(std::string_view bytes) {
  const auto read = [&](void* target, size_t count) {
    bytes.remove_prefix(bytes.copy(static_cast<char*>(target), count));
  };
  Reader reader(read, bytes.size());
  return read_plan(reader, intern);
}

std::string bytes_of(Plan& plan) {
  std::string bytes;
  const auto append = [&](std::string_view more) { bytes += more; };
  Writer writer(append);
  write_plan(writer, plan);
  return bytes;
}

// Every number is the tick's, and the symbol is one of two.
void score_ticks(Plan& plan, int64_t count, bool advances) {
  Scoring scoring(plan, advances);
  const Network& network = scoring.network();
  if (!network.encoding) {
    const auto& interface = network.interface;
    std::vector<float> result;
    return scoring.score_arrays(
        count,
        [&](int64_t, size_t port, float* to) {
          std::fill_n(to, interface.inputs[port].count(), 0);
        },
        [&](size_t port, const float* from) {
          if (from) result.assign(from, from + interface.outputs[port].count());
        });
  }
  std::vector<data::Column> columns(network.encoder->names().size(),
                                    {.type = data::Type::timespan});
  for (const size_t key : network.encoder->by()) columns[key].type = data::Type::symbol;
  const auto expect_column = [&](const data::Field& field) {
    columns[network.encoder->index_of(intern(field.column.c_str()))] = {.type = field.type,
                                                                        .width = field.width};
  };
  std::ranges::for_each(network.encoding->features, expect_column);
  if (const auto& groups = network.encoding->groups) expect_column(*groups);
  std::vector<std::vector<int64_t>> cells(columns.size());
  const auto row_at = [&](int64_t row) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const bool is_symbol = columns[i].type == data::Type::symbol;
      cells[i].assign(
          columns[i].width + 2,
          is_symbol ? std::bit_cast<int64_t>(intern(row % 2 ? "a" : "b")) : 0x40003f803f800001);
      columns[i].items = cells[i].data();
    }
    return Row{columns.data(), 0, row};
  };
  std::vector<double> results(count * network.result_width);
  scoring.score_rows(count, row_at, results.data(), [] {});
}

void exercise(std::string_view input) {
  // A few bytes can ask for any amount of memory and time, which is no fault.
  const FileMemoryBudget budget(1 << 18);
  PlanPointer plan;
  if (!accepts<Error>([&] { plan = plan_in(input); })) return;
  const std::string saved = bytes_of(*plan);
  const PlanPointer copy = plan_in(saved);
  expect(copy->health().groups == plan->health().groups, "a saved plan keeps its groups");
  for (const int64_t count : {1, 20}) {
    accepts<Error>([&] { score_ticks(*plan, count, false); });
    accepts<Error>([&] { score_ticks(*plan, count, true); });
    accepts<Error>([&] { plan->prepare(std::nullopt); });
    accepts<Error>([&] { swap_network(*plan, *copy); });
  }
  bytes_of(*plan);
}

}  // namespace

// A thread keeps its buffers from call to call. A new one has none, so that they are no larger than
// this plan asks for, and the sanitizer sees any step that leaves them.
void fuzz_plan(std::string_view input) {
  std::thread(exercise, input).join();
  symbols.clear();
}
