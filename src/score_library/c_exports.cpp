// The functions of kilnscore.h.
#include <cstdio>
#include <cstring>
#include <shared_mutex>
#include <unordered_set>

#include "plan/file.h"
#include "plan/scoring.h"
#include "plan/swapping.h"
#include "runtime/lease.h"
#include "score_library/kilnscore.h"

struct kiln_plan {
  kiln::plan::PlanPointer plan;
};

namespace kiln::plan {
namespace {

thread_local std::array<char, 1024> last_message;

void set_message(const char* text) {
  std::snprintf(last_message.data(), last_message.size(), "%s", text);
}

// Gives `failure` for any exception, since none may pass through C.
template <class Result, class Body>
Result guarded(Result failure, const Body& body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    set_message("out of memory");
  } catch (const std::exception& error) {
    set_message(error.what());
  } catch (...) {
    set_message("failed");
  }
  return failure;
}

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};

// As in q, a symbol lasts as long as the process.
const char* intern_symbol(const char* text) {
  static auto& mutex = *new std::shared_mutex;
  static auto& symbols = *new std::unordered_set<std::string, TextHash, std::equal_to<>>;
  {
    const std::shared_lock lock(mutex);
    const auto found = symbols.find(std::string_view(text));
    if (found != symbols.end()) return found->c_str();
  }
  const std::scoped_lock lock(mutex);
  return symbols.emplace(text).first->c_str();
}

template <class Item>
Item* given(Item* pointer, const char* name) {
  if (!pointer) fail(name, " is NULL");
  return pointer;
}

Plan& plan_of(kiln_plan* handle) { return *given(handle, "the plan")->plan; }

const data::Encoding& encoding_of(const Network& network) {
  if (!network.encoding) fail("the plan was not fitted to a table: use kiln_score_arrays");
  return *network.encoding;
}

// Points a plan's columns at the caller's, and at interned copies of its symbols.
class BoundColumns {
 public:
  BoundColumns(const RowEncoder& encoder, std::span<const kiln_column> offered, int64_t rows)
      : count_(encoder.names().size()), columns_(count_), symbols_(0) {
    int64_t symbol_columns = 0;
    for (size_t i = 0; i < count_; ++i) {
      const kiln_column& found = column_named(offered, encoder.names()[i], i);
      if (!data::is_type_number(found.type) || found.width < 0 || (rows > 0 && !found.items) ||
          (found.type == KILN_SYMBOL && found.width > 0)) {
        fail("column `", found.name, " has no valid type, width or items");
      }
      data::Column& column = columns_.data()[i];
      column.type = static_cast<data::Type>(found.type);
      column.items = found.items;
      column.width = found.width;
      symbol_columns += found.type == KILN_SYMBOL;
    }
    intern_symbols(symbols_.at_least(symbol_columns * rows), rows);
  }

  Row row(int64_t index) { return {columns_.data(), index, index}; }

 private:
  static const kiln_column& column_named(std::span<const kiln_column> offered, const char* name,
                                         size_t guess) {
    const auto is_it = [&](const kiln_column& each) {
      return std::strcmp(given(each.name, "a column's name"), name) == 0;
    };
    if (guess < offered.size() && is_it(offered[guess])) return offered[guess];
    const auto found = std::ranges::find_if(offered, is_it);
    if (found == offered.end()) fail("column `", name, " is missing");
    return *found;
  }

  void intern_symbols(const char** interned, int64_t rows) {
    for (data::Column& column : std::span(columns_.data(), count_)) {
      if (column.type != data::Type::symbol) continue;
      const auto* texts = static_cast<const char* const*>(column.items);
      column.items = static_cast<const void*>(interned);
      for (const char* text : std::span(texts, rows)) *interned++ = intern_symbol(text ? text : "");
    }
  }

  size_t count_;
  runtime::ScratchVector<data::Column> columns_;
  runtime::ScratchVector<const char*> symbols_;
};

// A plan's predictions are relative to their columns' origins (data::Field::origin).
void add_origins(const data::Encoding& encoding, int64_t rows, double* results) {
  for (int64_t row = 0; row < rows; ++row) {
    for (const data::Field& field : encoding.predicted()) {
      for (int64_t i = 0; i < std::max<int64_t>(field.width, 1); ++i) {
        *results++ += static_cast<double>(field.origin);
      }
    }
  }
}

int score_columns(kiln_plan* handle, const kiln_column* columns, int column_count, int64_t rows,
                  double* results, int64_t width, bool advances) {
  return guarded(-1, [&] {
    Scoring scoring(plan_of(handle), advances);
    const Network& network = scoring.network();
    const data::Encoding& encoding = encoding_of(network);
    if (rows < 0 || rows > data::Table::max_rows || column_count < 0)
      fail("a count is out of range");
    if (width != network.result_width) {
      fail("the plan gives ", counted(network.result_width, "number"), " for a row, not ", width);
    }
    if (rows == 0) return 0;
    BoundColumns bound(*network.encoder,
                       {given(columns, "columns"), static_cast<size_t>(column_count)}, rows);
    scoring.score_rows(
        rows, [&](int64_t i) { return bound.row(i); }, given(results, "results"), [] {});
    if (!network.gives_probabilities) add_origins(encoding, rows, results);
    return 0;
  });
}

void check_ports(const std::vector<Port>& ports, const kiln_column* columns, int count,
                 const char* side) {
  if (count != std::ssize(ports)) {
    fail("the network has ", counted(std::ssize(ports), side), ", not ", count);
  }
  for (int i = 0; i < count; ++i) {
    const kiln_column& column = given(columns, side)[i];
    const Port& port = ports[i];
    if (column.items && column.width == port.count() &&
        column.type == (port.is_index ? KILN_INT : KILN_REAL)) {
      continue;
    }
    fail(side, " ", i, " must have items of ", port.is_index ? "KILN_INT" : "KILN_REAL",
         " and a width of ", port.count());
  }
}

void score_arrays(Plan& plan, const kiln_column* inputs, int input_count, int64_t count,
                  const kiln_column* outputs, int output_count) {
  Scoring scoring(plan, true);
  const Interface& interface = scoring.network().interface;
  if (scoring.network().encoding) fail("the plan was fitted to a table: use kiln_score");
  if (count < 0) fail("a count is out of range");
  check_ports(interface.inputs, inputs, input_count, "input");
  check_ports(interface.outputs, outputs, output_count, "output");
  int64_t written = 0;
  const auto read = [&](int64_t i, size_t port, float* target) {
    const int64_t width = inputs[port].width;
    std::memcpy(target, static_cast<const float*>(inputs[port].items) + i * width, width * 4);
  };
  const auto write = [&](size_t port, const float* values) {
    const int64_t width = outputs[port].width;
    auto* target = static_cast<float*>(const_cast<void*>(outputs[port].items)) +
                   written++ / output_count * width;
    const float null = interface.outputs[port].is_index ? std::bit_cast<float>(INT32_MIN) : NAN;
    values ? std::copy_n(values, width, target) : std::fill_n(target, width, null);
  };
  scoring.score_arrays(count, read, write);
}

}  // namespace
}  // namespace kiln::plan

using namespace kiln::plan;

const char* kiln_error() { return last_message.data(); }

kiln_plan* kiln_load(const char* file) {
  return guarded<kiln_plan*>(
      nullptr, [&] { return new kiln_plan{load_plan(given(file, "the file"), intern_symbol)}; });
}

int kiln_save(const char* file, kiln_plan* plan) {
  return guarded(-1, [&] { return save_plan(given(file, "the file"), plan_of(plan)), 0; });
}

void kiln_free(kiln_plan* plan) { delete plan; }

int kiln_score(kiln_plan* plan, const kiln_column* columns, int column_count, int64_t rows,
               double* results, int64_t width) {
  return score_columns(plan, columns, column_count, rows, results, width, true);
}

int kiln_peek(kiln_plan* plan, const kiln_column* columns, int column_count, int64_t rows,
              double* results, int64_t width) {
  return score_columns(plan, columns, column_count, rows, results, width, false);
}

int64_t kiln_result_width(kiln_plan* plan) {
  return guarded(int64_t{-1}, [&] {
    const SetupPointer setup = plan_of(plan).setup();
    encoding_of(*setup->network);
    return setup->network->result_width;
  });
}

const char* kiln_class_name(kiln_plan* plan, int target, int position) {
  return guarded<const char*>(nullptr, [&] {
    const SetupPointer setup = plan_of(plan).setup();
    const std::vector<kiln::data::Field>& targets = encoding_of(*setup->network).targets;
    if (target < 0 || target >= std::ssize(targets) || position < 0 ||
        position >= std::ssize(targets[target].categories)) {
      kiln::fail("target ", target, " has no class ", position);
    }
    return intern_symbol(targets[target].categories[position].c_str());
  });
}

int kiln_score_arrays(kiln_plan* plan, const kiln_column* inputs, int input_count, int64_t count,
                      const kiln_column* outputs, int output_count) {
  return guarded(-1, [&] {
    return score_arrays(plan_of(plan), inputs, input_count, count, outputs, output_count), 0;
  });
}

int64_t kiln_prepare(kiln_plan* plan, int64_t budget_nanoseconds) {
  return guarded(int64_t{-1}, [&] {
    const std::chrono::nanoseconds budget(budget_nanoseconds);
    return plan_of(plan).prepare(budget_nanoseconds < 0 ? std::nullopt : std::optional(budget));
  });
}

int kiln_swap(kiln_plan* plan, kiln_plan* retrained) {
  return guarded(-1, [&] {
    const SwapReport report = swap_network(plan_of(plan), plan_of(retrained));
    set_message(kiln::joined(report.notes, "; ").c_str());
    return static_cast<int>(report.notes.size());
  });
}

int kiln_forget(kiln_plan* plan) {
  return guarded(-1, [&] { return plan_of(plan).forget_all(), 0; });
}

int kiln_health(kiln_plan* plan, kiln_counts* counts) {
  return guarded(-1, [&] {
    const Health health = plan_of(plan).health();
    const Counts& own = health.counts;
    *given(counts, "counts") = {own.scored, own.early,     own.skipped(),  own.nulls,
                                own.late,   own.leaps,     own.unseen,     own.forgotten,
                                own.swaps,  health.groups, health.waiting, health.bytes};
    return 0;
  });
}
