#include "plan/plan.h"

#include "data/targets.h"
#include "runtime/lease.h"

namespace kiln::plan {

using runtime::Lease;
using runtime::Phase;
using runtime::Tick;

constexpr int64_t most_in_batch = 64;

struct alignas(64) CacheLine {
  std::array<float, 16> floats;
};

static bool are_all_finite(std::span<const float> values) {
  float flaws = 0;  // x * 0 is zero unless x is null or infinite
  const float* items = values.data();
#pragma omp simd reduction(+ : flaws)
  for (size_t i = 0; i < values.size(); ++i) flaws += items[i] * 0;
  return flaws == 0;
}

// Gathers inputs until there are enough to run, and holds what one call needs meanwhile.
class Plan::Batch {
 public:
  Batch(Plan& plan, int64_t count)
      : program_(plan.compiled_.executable),
        window_(plan.interface().window),
        capacity_(std::min(count, plan.largest_batch_)),
        memory_((program_.buffer_floats() * capacity_ + program_.scratch_floats()) / 16) {
    auto* floats = reinterpret_cast<float*>(memory_.data());
    frame_ = {floats, floats + program_.buffer_floats() * capacity_, capacity_, 0, ticks_.data()};
    // A single row is checked before anything changes, so it needs no copy to go back to.
    if (plan.has_state_ || plan.compiled_.runs_alone) {
      turn.emplace(plan.streams_, count > 1 || program_.can_fail());
    }
  }

  // Where the next input's values for a port go.
  float* input(size_t port) const {
    const runtime::Slot& slot = program_.inputs()[port];
    return frame_.at(slot) + frame_.batch * slot.count;
  }

  // While `take` runs. Null if the input's window has not filled.
  const float* output(size_t port, int64_t place) const {
    const runtime::Slot& slot = program_.outputs()[port];
    return ticks_[place].number + 1 >= window_ ? frame_.at(slot) + place * slot.count : nullptr;
  }

  // Comes before an input is written. Ticks that were prepared run apart from those that were not.
  template <class Take>
  void make_room(const Group* group, Take take) {
    const bool is_prepared = group && program_.can_prepare() && group->is_prepared();
    const Phase phase = is_prepared ? Phase::answer : Phase::both;
    if (phase != frame_.phase) run(true, take);
    frame_.phase = phase;
  }

  // `group` is null without state.
  void add(int64_t position, Group* group) {
    if (group && turn && program_.can_prepare()) turn->line_up(*group);
    positions_[frame_.batch] = position;
    ticks_[frame_.batch++] =
        group ? Tick{group->state.data(), group->ticks++} : Tick{nullptr, window_};
  }

  // Runs if the batch is full or `is_last`. `take` is given each position, and its place in the
  // batch.
  template <class Take>
  void run(bool is_last, Take take) {
    if (frame_.batch > 0 && (is_last || frame_.batch == capacity_)) {
      program_.run(frame_);
      for (int64_t i = 0; i < frame_.batch; ++i) take(positions_[i], i);
      frame_.batch = 0;
    }
  }

  // One group at a time, so that its sums are made as they would be in a whole tick.
  void prepare(Group& group) {
    ticks_[0] = {group.state.data(), group.ticks};
    frame_.batch = 1;
    frame_.phase = Phase::prepare;
    program_.run(frame_);
  }

  void commit() {
    if (turn) turn->commit();
  }

  std::optional<Streams::Turn> turn;

 private:
  const runtime::Executable& program_;
  const int64_t window_, capacity_;
  Lease<CacheLine> memory_;
  runtime::Frame frame_;
  std::array<Tick, most_in_batch> ticks_;
  std::array<int64_t, most_in_batch> positions_;
};

Plan::Plan(nn::Module& module, data::EncodingPointer encoding, const compile::Settings& settings,
           Intern intern)
    : encoding_(std::move(encoding)),
      compiled_(compile::compile(module, encoding_.get(), settings)),
      gives_probabilities_(settings.probabilities),
      carries_(settings.carry),
      has_state_(carries_ || interface().window > 1 ||
                 (encoding_ && encoding_->roles.looks_back())),
      encoder_(encoding_
                   ? std::make_unique<RowEncoder>(encoding_, compiled_.centres, has_state_, intern)
                   : nullptr),
      streams_(compiled_.executable.state_floats(), encoder_ ? encoder_->remembered() : 0,
               carries_),
      // So that a batch's buffers stay in the second level of the cache.
      largest_batch_(
          std::clamp<int64_t>((1 << 17) / compiled_.executable.buffer_floats(), 1, most_in_batch)) {
  if (!encoding_) return;
  input_floats_ = encoding_->input_width();
  input_indices_ = encoding_->index_width();
  result_width_ = gives_probabilities_ ? encoding_->output_width() : encoding_->prediction_width();
  if (!has_state_) return;
  const std::vector<const char*>& names = column_names();
  for (const std::string& name : encoding_->roles.by) {
    key_columns_.push_back(std::ranges::find(names, intern(name.c_str())) - names.begin());
  }
}

std::vector<runtime::StepReport> Plan::explain() const {
  std::vector<runtime::StepReport> reports = compiled_.executable.reports();
  if (encoder_) {
    reports.insert(
        reports.begin(),
        {"", "encode", "kiln", {input_floats_ + input_indices_}, 0, encoder_->remembered() * 8});
  }
  return reports;
}

void Plan::score_arrays(int64_t count, c10::function_ref<void(int64_t, size_t, float*)> read,
                        c10::function_ref<void(size_t, const float*)> write) {
  Batch batch(*this, count);
  const std::vector<runtime::Slot>& inputs = compiled_.executable.inputs();
  const size_t outputs = interface().outputs.size();
  const auto take = [&](int64_t, int64_t place) {
    for (size_t port = 0; port < outputs; ++port) write(port, batch.output(port, place));
  };
  for (int64_t i = 0; i < count; ++i) {
    Group* group = has_state_ && batch.turn ? batch.turn->find({}) : nullptr;
    batch.make_room(group, take);
    // A null would stay in carried state for ever, so its input is passed over.
    bool is_passed_over = false;
    for (size_t port = 0; port < inputs.size(); ++port) {
      float* values = batch.input(port);
      read(i, port, values);
      is_passed_over |= carries_ && !interface().inputs[port].is_index &&
                        !are_all_finite({values, static_cast<size_t>(inputs[port].count)});
    }
    if (!is_passed_over) {
      batch.add(i, has_state_ && batch.turn ? &batch.turn->change({}, group) : nullptr);
    }
    batch.run(is_passed_over || i + 1 == count, take);
    for (size_t port = 0; is_passed_over && port < outputs; ++port) write(port, nullptr);
  }
  batch.commit();
}

void Plan::score_rows(int64_t count, c10::function_ref<Row(int64_t)> row_at, double* results,
                      c10::function_ref<void()> deliver) {
  const int64_t outputs = compiled_.executable.outputs()[0].count;
  Batch batch(*this, count);
  Lease<double> numbers(encoder_->places() + outputs);  // the row in hand, and then one result
  std::fill_n(results, count * result_width_, NAN);
  const auto take = [&](int64_t position, int64_t place) {
    const float* output = batch.output(0, place);
    if (!output) return;
    double* result = results + position * result_width_;
    double* values = gives_probabilities_ ? result : numbers.data() + encoder_->places();
    std::copy_n(output, outputs, values);
    data::activate_row(*encoding_, values);
    if (!gives_probabilities_) data::decide_row(*encoding_, values, result);
  };
  KeyTypes first_key_types;
  for (int64_t i = 0; i < count; ++i) {
    const Row row = row_at(i);
    data::RowState state = encoder_->read(row, numbers.data());
    Group* group = nullptr;
    if (has_state_ && batch.turn) {
      Streams::Turn& turn = *batch.turn;
      const GroupKey key = encoder_->group_of(row);
      check_key_types(row, key_types_.empty() ? first_key_types : key_types_);
      group = turn.find(key);
      const std::optional<int64_t> time = encoder_->check_time(row, group);
      group = &turn.change(key, group);
      state = encoder_->follow(row, time, state, numbers.data(), *group);
    }
    if (state == data::RowState::usable) {
      batch.make_room(group, take);
      float* indices = batch.input(interface().inputs.size() - 1);
      encoder_->write(row, numbers.data(), batch.input(0), reinterpret_cast<int32_t*>(indices));
      batch.add(i, group);
    }
    batch.run(i + 1 == count, take);
  }
  deliver();
  if (!first_key_types.empty()) key_types_ = first_key_types;
  batch.commit();
}

int64_t Plan::prepare(std::optional<std::chrono::nanoseconds> budget) {
  using Clock = std::chrono::steady_clock;
  if (!compiled_.executable.can_prepare()) return 0;
  const Clock::time_point start = budget ? Clock::now() : Clock::time_point();
  const auto has_time = [&] { return !budget || Clock::now() - start < *budget; };
  Batch batch(*this, 1);
  if (!batch.turn || batch.turn->waiting() == 0) return 0;
  Streams::Turn& turn = *batch.turn;
  while (turn.waiting() > 0 && has_time()) batch.prepare(turn.next_in_line());
  if (has_time()) compiled_.executable.fetch_answer_weights();
  return turn.waiting();
}

void Plan::check_key_type(size_t place, data::Type known, data::Type given) const {
  if (given == known || (data::is_number(given) && data::is_number(known))) return;
  fail("the groups of column `", encoding_->roles.by[place], " have the type ",
       data::type_name(known), ", got ", data::type_name(given),
       known == data::Type::symbol && given == data::Type::character ? ": cast it with `$" : "");
}

void Plan::check_key_types(Row row, KeyTypes& known) const {
  for (size_t place = 0; place < key_columns_.size(); ++place) {
    const data::Type type = row.columns[key_columns_[place]].type;
    if (place == known.size()) known.push_back(type);
    if (type != known[place]) check_key_type(place, known[place], type);
  }
}

void Plan::forget_all() {
  Streams::Turn turn(streams_, false);
  turn.forget_all();
  key_types_.clear();
}

void Plan::forget(const std::vector<GroupKey>& groups, const KeyTypes& types) {
  Streams::Turn turn(streams_, false);
  for (size_t place = 0; !groups.empty() && place < key_types_.size(); ++place) {
    check_key_type(place, key_types_[place], types[place]);
  }
  for (const GroupKey& key : groups) turn.forget(key);
}

}  // namespace kiln::plan
