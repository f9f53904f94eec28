#include "plan/plan.h"

#include "data/targets.h"
#include "plan/lease.h"

namespace kiln::plan {

constexpr int64_t most_in_batch = 64;

struct alignas(64) CacheLine {
  std::array<float, 16> floats;
};

// Gathers inputs until there are enough to run, and holds what one call needs meanwhile.
class Plan::Batch {
 public:
  Batch(Plan& plan, int64_t count)
      : program_(plan.compiled_.program),
        window_(plan.compiled_.window),
        capacity_(std::min(count, plan.largest_batch_)),
        memory_((program_.buffer_floats * capacity_ + program_.scratch_floats) / 16) {
    auto* floats = reinterpret_cast<float*>(memory_.data());
    frame_ = {floats,
              floats + program_.buffer_floats * capacity_,
              program_.offsets.data(),
              capacity_,
              0,
              ticks_.data()};
    // A single row is checked before anything changes, so it needs no copy to go back to.
    if (plan.has_state_ || program_.runs_alone)
      turn.emplace(plan.streams_, count > 1 || program_.can_fail);
  }

  // Where the next input goes, which is so many values.
  float* input(size_t which, int64_t size) const {
    return frame_.at(program_.inputs[which]) + frame_.batch * size;
  }

  // `group` is null without state.
  void add(int64_t position, Group* group) {
    positions_[frame_.batch] = position;
    ticks_[frame_.batch++] =
        group ? Tick{group->state.data(), group->ticks++} : Tick{nullptr, window_};
  }

  // Runs if the batch is full or `is_last`. `take` is given each position, and its output or null.
  template <class Take>
  void run(bool is_last, Take take) {
    if (frame_.batch > 0 && (is_last || frame_.batch == capacity_)) {
      program_.run(frame_);
      for (int64_t i = 0; i < frame_.batch; ++i) {
        const bool is_ready = ticks_[i].number + 1 >= window_;
        take(positions_[i],
             is_ready ? frame_.at(program_.output) + i * program_.output_count : nullptr);
      }
      frame_.batch = 0;
    }
  }

  void commit() {
    if (turn) turn->commit();
  }

  std::optional<Streams::Turn> turn;

 private:
  const Program& program_;
  const int64_t window_, capacity_;
  Lease<CacheLine> memory_;
  Frame frame_;
  std::array<Tick, most_in_batch> ticks_;
  std::array<int64_t, most_in_batch> positions_;
};

Plan::Plan(nn::Module& module, data::EncodingPointer encoding, const Settings& settings,
           Intern intern)
    : encoding_(std::move(encoding)),
      compiled_(compile(module, encoding_.get(), settings)),
      gives_probabilities_(settings.probabilities),
      has_state_(settings.carry || compiled_.window > 1 ||
                 (encoding_ && encoding_->roles.looks_back())),
      encoder_(encoding_ ? std::make_unique<RowEncoder>(encoding_, has_state_, intern) : nullptr),
      streams_(compiled_.program.state_floats, encoder_ ? encoder_->remembered() : 0),
      // So that a batch's buffers stay in the second level of the cache.
      largest_batch_(
          std::clamp<int64_t>((1 << 17) / compiled_.program.buffer_floats, 1, most_in_batch)) {
  input_floats_ = encoding_ ? encoding_->input_width() : c10::multiply_integers(compiled_.size);
  if (!encoding_) return;
  input_indices_ = encoding_->index_width();
  result_width_ = gives_probabilities_ ? encoding_->output_width() : encoding_->prediction_width();
  if (!has_state_) return;
  const std::vector<const char*>& names = column_names();
  for (const std::string& name : encoding_->roles.by) {
    key_columns_.push_back(std::ranges::find(names, intern(name.c_str())) - names.begin());
  }
}

std::vector<StepReport> Plan::explain() const {
  std::vector<StepReport> reports = compiled_.program.reports;
  if (encoder_) {
    reports.insert(
        reports.begin(),
        {"", "encode", "kiln", {input_floats_ + input_indices_}, 0, encoder_->remembered() * 8});
  }
  return reports;
}

void Plan::score_arrays(int64_t count, c10::function_ref<void(int64_t, float*)> read,
                        c10::function_ref<void(const float*)> write) {
  Batch batch(*this, count);
  for (int64_t i = 0; i < count; ++i) {
    read(i, batch.input(0, input_floats_));
    batch.add(i,
              has_state_ && batch.turn ? &batch.turn->change({}, batch.turn->find({})) : nullptr);
    batch.run(i + 1 == count, [&](int64_t, const float* output) { write(output); });
  }
  batch.commit();
}

void Plan::score_rows(int64_t count, c10::function_ref<Row(int64_t)> row_at, double* results,
                      c10::function_ref<void()> deliver) {
  const int64_t outputs = compiled_.program.output_count;
  Batch batch(*this, count);
  Lease<double> numbers(std::max(encoder_->places(), outputs));
  std::fill_n(results, count * result_width_, NAN);
  const auto take = [&](int64_t position, const float* output) {
    if (!output) return;
    double* result = results + position * result_width_;
    double* values = gives_probabilities_ ? result : numbers.data();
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
      float* indices = batch.input(compiled_.program.inputs.size() - 1, input_indices_);
      encoder_->write(row, numbers.data(), batch.input(0, input_floats_),
                      reinterpret_cast<int32_t*>(indices));
      batch.add(i, group);
    }
    batch.run(i + 1 == count, take);
  }
  deliver();
  if (!first_key_types.empty()) key_types_ = first_key_types;
  batch.commit();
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
