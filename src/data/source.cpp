#include "data/source.h"

#include "data/learner.h"
#include "tensor/memory.h"

namespace kiln::data {
namespace {

std::shared_ptr<const Examples> selected(Examples all, const SplitTable& source, Use use) {
  const auto rows = static_cast<int32_t>(source.table->rows());
  const Inputs* inputs = all.inputs.get();
  const Targets* targets = all.targets.get();
  RowCounts& counts = all.counts;
  // Rows that are neither training nor validation rows are counted with the training rows.
  const bool counts_rest = use == Use::training || source.split.count(Use::training) == 0;
  if (counts_rest && rows > 0) {
    counts.skipped = source.split.count(Use::weightless);
    counts.short_groups = inputs->short_groups();
  }
  all.rows = tensor::large_vector<int32_t>(rows);
  for (int32_t row = 0; row < rows; ++row) {
    if (source.split.of(row) != use) continue;
    if (!targets->is_known(row)) {
      ++counts.skipped;
    } else if (inputs->is_ready(row)) {
      all.rows[counts.used++] = row;
    } else {
      ++(inputs->has_null(row) ? counts.dropped : counts.early);
    }
  }
  all.rows.resize(counts.used);
  return std::make_shared<Examples>(std::move(all));
}

}  // namespace

Tensor keys_of(const Table& table, const std::vector<std::string>& columns) {
  return columns.empty() ? Tensor() : at::tensor(row_keys(table, columns), at::kLong);
}

RowCounts& RowCounts::operator+=(const RowCounts& other) {
  used += other.used;
  skipped += other.skipped;
  dropped += other.dropped;
  early += other.early;
  short_groups += other.short_groups;
  return *this;
}

uint64_t Examples::fingerprint() const {
  if (known_fingerprint) return *known_fingerprint;
  uint64_t sum = 0;
  for (const int32_t row : rows) {
    Hasher hasher;
    inputs->add_to_hash(hasher, row);
    targets->add_to_hash(hasher, row);
    sum += hasher.result();
  }
  return known_fingerprint.emplace(sum);
}

Batch Examples::batch(Rows picked, double unseen) const {
  if (picked.empty()) return {};
  return {unseen > 0 ? inputs->gather_with_unseen(picked, unseen) : inputs->gather(picked),
          {targets->values(picked), targets->weights(picked), picked_rows(period_keys, picked)},
          std::ssize(picked)};
}

Source::Source(std::variant<TablePointer, Chunks> data, Roles roles, Holdout holdout,
               KeyColumns keys)
    : data_(std::move(data)),
      roles_(std::move(roles)),
      holdout_(std::move(holdout)),
      keys_(std::move(keys)) {
  if (holdout_.gap != Gap() && !validates()) fail("gap needs the option validate");
  if (holdout_.split != "last" && (is_chunked() || holdout_.fraction == 0)) {
    fail("split needs a table, and a fraction in validate");
  }
  if (holdout_.split == "random" && holdout_.gap != Gap()) {
    fail("gap needs validation rows that lie together, and split is `random");
  }
  if (const auto* chunks = std::get_if<Chunks>(&data_)) {
    divide_chunks(*chunks);
    plan_gap();
    return;
  }
  whole_ = split_table(std::get<TablePointer>(data_), Use::training);
  if (whole_.table->rows() == 0) fail("the table has no rows");
  if (whole_.split.count(Use::training) == 0) fail("no row is left to train on: all have weight 0");
  hold_out_of_table();
  plan_gap();
  if (purge_) purge_->apply(0, whole_);
  if (whole_.split.count(Use::training) == 0) {
    fail("validate and gap leave none of the ", counted(whole_.table->rows(), "row"),
         " to train on");
  }
}

void Source::hold_out_of_table() {
  Split& split = whole_.split;
  if (holdout_.start) {
    split.hold_out_from(*whole_.table, roles_, *holdout_.start);
    if (split.count(Use::validation) == 0) fail("no row is as late as validate");
  } else if (holdout_.split == "random") {
    split.hold_out_at_random(holdout_.fraction);
  } else if (holdout_.split == "eachgroup") {
    split.hold_out_of_each_group(whole_.groups, holdout_.fraction);
  } else {
    split.hold_out(*whole_.table, roles_, holdout_.fraction);
  }
}

void Source::divide_chunks(const Chunks& chunks) {
  const int64_t first_held = chunks.count - held_out(chunks.count, holdout_.fraction);
  if (first_held <= 0) {
    fail("no key is left to train on: there ", chunks.count == 1 ? "is " : "are ",
         counted(chunks.count, "key"), validates() ? ", and validate takes the last" : "");
  }
  for (int64_t index = 0; index < chunks.count; ++index) {
    if (!holdout_.start) {
      (index < first_held ? training_chunks_ : validation_chunks_).push_back(index);
      continue;
    }
    SplitTable chunk = split_table(chunks.read(index), Use::training);
    if (chunk.table->rows() > 0) chunk.split.hold_out_from(*chunk.table, roles_, *holdout_.start);
    if (chunk.split.count(Use::training) > 0) training_chunks_.push_back(index);
    if (chunk.split.count(Use::validation) > 0) validation_chunks_.push_back(index);
  }
  if (training_chunks_.empty()) fail("no row is earlier than validate");
  if (holdout_.start && validation_chunks_.empty()) fail("no row is as late as validate");
}

SplitTable Source::split_table(TablePointer table, Use use) const {
  SplitTable source{std::move(table)};
  if (source.table->rows() == 0) return source;
  // Groups checks that time is in order, which is needed only with `by` or if row order matters.
  const bool counts_rows = use == Use::training && holdout_.gap != Gap() &&
                           std::holds_alternative<int64_t>(holdout_.gap);
  if (!roles_.by.empty() || roles_.looks_back() || counts_rows) {
    source.groups = Groups(*source.table, roles_);
  }
  source.split = Split(*source.table, roles_, use);
  return source;
}

SplitTable Source::read_chunk(Use use, int64_t chunk) const {
  const int64_t index = (use == Use::training ? training_chunks_ : validation_chunks_).at(chunk);
  SplitTable source =
      split_table(std::get<Chunks>(data_).read(index), holdout_.start ? Use::training : use);
  if (holdout_.start && source.table->rows() > 0) {
    source.split.hold_out_from(*source.table, roles_, *holdout_.start);
  }
  if (purge_ && use == Use::training) purge_->apply(chunk, source);
  return source;
}

void Source::plan_gap() {
  if (holdout_.gap == Gap()) return;
  const auto tables_for = [this](Use use) -> SplitTables {
    if (use == Use::validation && holdout_.table) {
      return {1, [this, use](int64_t) {
                return std::make_shared<SplitTable>(split_table(holdout_.table, use));
              }};
    }
    if (!is_chunked()) {
      return {1, [whole = std::make_shared<SplitTable>(whole_)](int64_t) { return whole; }};
    }
    return {chunk_count(use), [this, use](int64_t chunk) {
              return std::make_shared<SplitTable>(read_chunk(use, chunk));
            }};
  };
  purge_ = plan_purge(roles_, holdout_.gap, tables_for(Use::training), tables_for(Use::validation));
}

Encoding Source::learn(std::optional<Output> output, const Communicator& peers) {
  std::optional<Learner> learner;
  const auto add = [&](const SplitTable& chunk, bool is_own) {
    if (chunk.table->rows() == 0) return;
    if (!learner) learner.emplace(Encoding::planned(roles_, *chunk.table, output));
    if (is_own) learner->add(*chunk.table, chunk.groups, chunk.split);
  };
  if (!is_chunked()) add(whole_, true);
  for (int64_t i = 0; i < std::ssize(training_chunks_); ++i) {
    // Every rank takes the columns' types from the first chunk that has rows.
    const bool is_own = i % peers.size == peers.rank;
    if (is_own || !learner) add(read_chunk(Use::training, i), is_own);
  }
  if (!learner) fail("the training chunks have no rows");
  learner->pool(peers, !is_chunked());
  return std::move(*learner).finish();
}

Examples Source::encoded(const SplitTable& source) const {
  if (source.table->rows() == 0) return {};
  return {std::make_shared<Inputs>(encoding_, *source.table, source.groups, dtype_),
          std::make_shared<Targets>(*encoding_, *source.table, source.split, dtype_),
          keys_of(*source.table, keys_.batch), keys_of(*source.table, keys_.period)};
}

void Source::encode(EncodingPointer encoding, at::ScalarType dtype) {
  encoding_ = std::move(encoding);
  dtype_ = dtype;
  if (!is_chunked()) {
    const Examples all = encoded(whole_);
    training_ = selected(all, whole_, Use::training);
    if (holdout_.fraction > 0 || holdout_.start)
      validation_ = selected(all, whole_, Use::validation);
    whole_ = {};
  }
  if (holdout_.table) {
    const SplitTable own = split_table(holdout_.table, Use::validation);
    validation_ = selected(encoded(own), own, Use::validation);
  }
}

int64_t Source::chunk_count(Use use) const {
  return keeps(use) || (use == Use::training && !is_chunked())
             ? 1
             : std::ssize(use == Use::training ? training_chunks_ : validation_chunks_);
}

std::shared_ptr<const Examples> Source::load(Use use, int64_t chunk) const {
  if (const auto& kept = use == Use::training ? training_ : validation_) return kept;
  const SplitTable source = read_chunk(use, chunk);
  return selected(encoded(source), source, use);
}

}  // namespace kiln::data
