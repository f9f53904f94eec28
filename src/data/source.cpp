#include "data/source.h"

#include "data/learner.h"
#include "tensor/memory.h"

namespace kiln::data {

Source::Source(std::variant<TablePointer, Chunks> data, Roles roles, Holdout holdout)
    : data_(std::move(data)), roles_(std::move(roles)), holdout_(std::move(holdout)) {
  if (holdout_.gap != Gap() && !validates()) fail("gap needs the option validate");
  if (const auto* chunks = std::get_if<Chunks>(&data_)) {
    training_chunks_ = chunks->count - held_out(chunks->count, holdout_.fraction);
    // The gap belongs in the last chunk that has rows.
    for (gap_chunk_ = training_chunks_ - 1; holdout_.gap != Gap() && gap_chunk_ > 0; --gap_chunk_) {
      if (chunks->read(gap_chunk_)->rows() > 0) break;
    }
    if (training_chunks_ > 0) return;
    fail("no key is left to train on: there ", chunks->count == 1 ? "is " : "are ",
         counted(chunks->count, "key"), validates() ? ", and validate takes the last" : "");
  }
  whole_ = divide(std::get<TablePointer>(data_), holdout_.fraction, holdout_.gap);
  const auto trains = [&](int64_t row) { return whole_.split.of(row) == Use::training; };
  if (whole_.table->rows() == 0) fail("the table has no rows");
  if (std::ranges::none_of(std::views::iota(int64_t{0}, whole_.table->rows()), trains)) {
    fail("validate and gap leave none of the ", counted(whole_.table->rows(), "row"),
         " to train on");
  }
}

Source::Divided Source::divide(TablePointer table, double fraction, Gap gap) const {
  // With no groups and nothing that depends on the order of the rows, there is none to insist on.
  const bool counts_rows = std::holds_alternative<int64_t>(gap) && gap != Gap();
  Divided divided{std::move(table)};
  if (divided.table->rows() == 0) return divided;
  if (!roles_.by.empty() || roles_.looks_back() || counts_rows) {
    divided.groups = Groups(*divided.table, roles_);
  }
  divided.split = Split(*divided.table, roles_, divided.groups, fraction, gap);
  return divided;
}

Source::Divided Source::read_training_chunk(int64_t index) const {
  return divide(std::get<Chunks>(data_).read(index), 0, index == gap_chunk_ ? holdout_.gap : Gap());
}

Source::Divided Source::for_validation(TablePointer table) const {
  Divided divided = divide(std::move(table), 0, Gap());
  divided.split = Split(Use::validation);
  return divided;
}

Encoding Source::learn(std::optional<Output> output, const Peers& peers) {
  std::optional<Learner> learner;
  const auto add = [&](const Divided& chunk, bool is_own) {
    if (chunk.table->rows() == 0) return;
    if (!learner) learner.emplace(Encoding::planned(roles_, *chunk.table, output));
    if (is_own) learner->add(*chunk.table, chunk.groups, chunk.split);
  };
  if (!is_chunked()) add(whole_, true);
  for (int64_t i = 0; is_chunked() && i < training_chunks_; ++i) {
    // Every rank takes the columns' types from the first chunk that has rows.
    const bool is_own = i % peers.size == peers.rank;
    if (is_own || !learner) add(read_training_chunk(i), is_own);
  }
  if (!learner) fail("the training chunks have no rows");
  learner->pool(peers, !is_chunked());
  return std::move(*learner).finish();
}

Examples Source::encoded(const Divided& divided) const {
  if (divided.table->rows() == 0) return {};
  return {std::make_shared<Inputs>(encoding_, *divided.table, divided.groups, dtype_),
          std::make_shared<Targets>(*encoding_, *divided.table, dtype_)};
}

std::shared_ptr<const Examples> Source::selected(Examples all, const Divided& divided, Use use) {
  const auto rows = static_cast<int32_t>(divided.table->rows());
  const Inputs* inputs = all.inputs.get();
  const Targets* targets = all.targets.get();
  all.rows = tensor::large_vector<int32_t>(rows);
  size_t kept = 0;
  for (int32_t row = 0; row < rows; ++row) {
    if (divided.split.of(row) != use) continue;
    if (!targets->is_known(row)) {
      ++all.skipped;
    } else if (inputs->is_ready(row)) {
      all.rows[kept++] = row;
    } else {
      ++(inputs->has_null(row) ? all.dropped : all.early);
    }
  }
  all.rows.resize(kept);
  return std::make_shared<Examples>(std::move(all));
}

void Source::encode(EncodingPointer encoding, at::ScalarType dtype) {
  encoding_ = std::move(encoding);
  dtype_ = dtype;
  if (!is_chunked()) {
    const Examples all = encoded(whole_);
    training_ = selected(all, whole_, Use::training);
    if (holdout_.fraction > 0) validation_ = selected(all, whole_, Use::validation);
    whole_ = {};
  }
  if (holdout_.table) {
    const Divided own = for_validation(holdout_.table);
    validation_ = selected(encoded(own), own, Use::validation);
  }
}

int64_t Source::chunk_count(Use use) const {
  if (use == Use::training) return training_chunks_;
  if (validation_) return 1;
  return is_chunked() ? std::get<Chunks>(data_).count - training_chunks_ : 0;
}

std::shared_ptr<const Examples> Source::load(Use use, int64_t chunk) const {
  if (const auto& kept = use == Use::training ? training_ : validation_) return kept;
  const Divided divided =
      use == Use::training ? read_training_chunk(chunk)
                           : for_validation(std::get<Chunks>(data_).read(training_chunks_ + chunk));
  return selected(encoded(divided), divided, use);
}

}  // namespace kiln::data
