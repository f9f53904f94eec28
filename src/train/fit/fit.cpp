#include "train/fit/fit.h"

#include <chrono>
#include <numeric>

#include "nn/independence.h"
#include "nn/inference.h"
#include "nn/kind.h"
#include "tensor/random_state.h"
#include "train/distributed/replica.h"
#include "train/fit/snapshot.h"

namespace kiln::train {
namespace {

using data::Use;

data::EncodingPointer encoding_for(const Model& model, data::Source& source, World& world,
                                   std::optional<data::Output> output) {
  if (!model.encoding) {
    return std::make_shared<data::Encoding>(
        source.learn(output, peers_in(world, "learning the encoding")));
  }
  if (output && output != model.encoding->output) {
    fail("the model was fitted with another sort of loss: make a new model to change that");
  }
  return model.encoding;
}

std::vector<int32_t> shuffled(const std::vector<int32_t>& items) {
  const Tensor order = at::randperm(std::ssize(items), at::kLong);
  const int64_t* place = order.const_data_ptr<int64_t>();
  std::vector<int32_t> result(items.size());
  for (int32_t& item : result) item = items[*place++];
  return result;
}

// Its targets are the values, and the rows' weights or an undefined tensor.
data::Batch batch_of_rows(const data::Examples& examples, data::Rows rows) {
  if (rows.empty()) return {};
  return {examples.inputs->gather(rows),
          {examples.targets->values(rows), examples.targets->weights(rows)},
          std::ssize(rows)};
}

uint64_t fingerprint_of(const data::Field& field) {
  data::Packer packer;
  packer.put(field.method);
  packer.put(field.origin);
  packer.put_all(field.mean);
  packer.put_all(field.deviation);
  for (const std::string& category : field.categories) packer.put_all(category);
  return fingerprint(packer.bytes);
}

}  // namespace

Fit::Fit(Model& model, data::Source& source, World& world, Job job)
    : model_(model),
      source_(source),
      world_(world),
      job_(std::move(job)),
      encoding_(encoding_for(model_, source, world, job_.output)),
      objective_{*encoding_, job_.output ? model_.loss.module : nullptr, job_.loss} {
  model_.check();
  start(job_.resumes ? model_.progress : nullptr);
  source_.encode(encoding_, input_dtype(*model_.module));
  agree_with_other_ranks();
  prepare_network();

  if (!progress_->latest.empty()) {
    restore_snapshot(*model_.module, std::exchange(progress_->latest, {}));
  }
  adopt_leaders_model(world_, model_);
  tensor::set_random_state(progress_->random);
  if (model_.device().is_cuda()) tensor::set_random_state(progress_->cuda_random, model_.device());
  model.encoding = encoding_;
  model.progress = progress_;
}

std::vector<std::string> Fit::history_columns() const {
  std::vector<std::string> columns{"epoch"};
  for (const std::string prefix : {"", "val"}) {
    if (!prefix.empty() && !source_.validates()) break;
    columns.push_back(prefix + "loss");
    for (const std::string& metric : job_.settings.metrics) columns.push_back(prefix + metric);
  }
  columns.insert(columns.end(), {"lr", "rows", "skipped", "dropped", "seconds"});
  return columns;
}

void Fit::start(const std::shared_ptr<Progress>& earlier) {
  const FitSettings& settings = job_.settings;
  const std::vector<std::string> columns = history_columns();
  progress_ = std::make_shared<Progress>(earlier ? *earlier : Progress());
  if (!progress_->history.empty()) {
    if (progress_->columns != columns) {
      fail("resume needs the same metrics and validation as before, whose history has `",
           joined(progress_->columns, "`"));
    }
    if (progress_->has_own_loss && job_.output) fail("resume needs the option loss, as before");
    check_snapshot(*model_.module, progress_->best);
  }
  progress_->settings = settings;
  progress_->has_own_loss = !job_.output;
  progress_->columns = columns;

  const std::vector<std::string> figures(columns.begin() + 1, std::ranges::find(columns, "lr"));
  const std::string watched = settings.monitor.value_or(source_.validates() ? "valloss" : "loss");
  if (!std::ranges::count(figures, watched)) fail_unknown("figure to monitor", watched, figures);
  monitored_ = std::ranges::find(columns, watched) - columns.begin();
  monitor_ = std::make_unique<Monitor>(settings, higher_is_better(watched));
  for (const std::vector<double>& row : progress_->history) monitor_->add(row[monitored_]);
}

void Fit::agree_with_other_ranks() const {
  if (world_.is_alone()) return;
  std::vector<std::string> lines;
  for (const Use use : {Use::training, Use::validation}) {
    const std::string amount = source_.keeps(use)
                                   ? counted(std::ssize(source_.load(use, 0)->rows), "row")
                                   : counted(source_.chunk_count(use), "chunk");
    lines.push_back(amount + (use == Use::training ? " to train on" : " to validate on"));
  }
  for (const auto* fields : {&encoding_->features, &encoding_->targets}) {
    for (const data::Field& field : *fields) {
      lines.push_back(text("the encoding #", fingerprint_of(field), " of `", field.column));
    }
  }
  data::Packer history;
  for (const std::vector<double>& row : progress_->history) history.put(row[monitored_]);
  lines.push_back(
      text("the history #", fingerprint(history.bytes), " of ", counted(epoch(), "epoch")));
  world_.agree("the data", lines);
}

// Sizes what is still unknown, and tries the network on a few rows.
void Fit::prepare_network() {
  Pass training{{job_.settings.metrics, *encoding_}};
  Tensors sample;
  for (int64_t chunk = 0; sample.empty() && chunk < source_.chunk_count(Use::training); ++chunk) {
    const auto examples = source_.load(Use::training, chunk);
    training.count(*examples);
    const std::vector<int32_t>& rows = examples->rows;
    if (rows.empty()) continue;
    sample = examples->inputs->gather(std::array{rows.front(), rows[rows.size() / 2], rows.back()});
  }
  training.check_has_rows("train");
  if (source_.validates() && !source_.is_chunked()) {
    Pass validation{training.scores};
    validation.count(*source_.load(Use::validation, 0));
    validation.check_has_rows("validate");
  }
  const nn::ForcedMode mode(false, false);
  nn::size_atomically(*model_.module, [&] {
    if (encoding_->index_width() > 0) nn::size_embeddings(*model_.module, encoding_->index_codes());
    outputs_for(*model_.module, *encoding_, sample);
    nn::check_rows_independent(*model_.module, sample);
  });
}

bool Fit::is_done() const { return epoch() >= job_.settings.epochs || monitor_->out_of_patience(); }

int64_t Fit::batch_size() const {
  return job_.settings.batchsize.value_or(model_.train.settings.batchsize);
}

std::vector<data::Rows> Fit::batches_of(data::Rows rows) const {
  const auto size = static_cast<size_t>(batch_size());
  // Batch normalisation cannot train on one row, so that joins the batch before it.
  const size_t spare = size > 1 && normalizes_by_batch(*model_.module) ? 1 : 0;
  std::vector<data::Rows> batches;
  for (; !rows.empty(); rows = rows.subspan(batches.back().size())) {
    batches.push_back(rows.size() - spare <= size ? rows : rows.first(size));
  }
  return batches;
}

// This rank's part of each batch, which may be empty. The rows are a table's, or this rank's
// chunk's.
std::vector<data::Rows> Fit::own_batches_of(data::Rows rows) const {
  if (world_.is_alone()) return batches_of(rows);
  const bool avoids_one = normalizes_by_batch(*model_.module);
  std::vector<data::Rows> parts;
  if (!source_.is_chunked()) {
    parts = batches_of(rows);
    for (data::Rows& part : parts) {
      const Share share = share_of(std::ssize(part), world_.rank(), world_.size(), avoids_one);
      part = part.subspan(share.first, share.count);
    }
    return parts;
  }
  std::vector<int64_t> held;
  for (const auto& numbers : world_.meet("a chunk", {static_cast<double>(rows.size())})) {
    held.push_back(static_cast<int64_t>(numbers[0]));
  }
  for (const Share share : shares_of_own_rows(held, world_.rank(), batch_size(), avoids_one)) {
    parts.push_back(rows.subspan(share.first, share.count));
  }
  return parts;
}

void Fit::train(Pass& pass) {
  const nn::ForcedMode mode(true, true);
  Replica replica(world_, model_);
  Step step(model_,
            replica.shared(
                {.forward =
                     [&](const data::Batch& batch) {
                       return Tensors{outputs_for(*model_.module, *encoding_, batch.inputs)};
                     },
                 .loss =
                     [&](const data::Batch& batch, const Tensors& outputs) {
                       return objective_(outputs[0], batch.targets[0], batch.targets[1]);
                     },
                 .observe =
                     [&](const data::Batch& batch, const BatchResult& result) {
                       pass.add(batch, result.outputs[0], {result.loss, result.weight});
                     },
                 .options = job_.settings.step().over(model_.train.settings.step()),
                 .loss_calls_q = !job_.output,
                 .not_finite = text("the loss or its gradient is not finite in epoch ", epoch() + 1,
                                    "; the weights are as they were before that batch. ",
                                    "A lower learning rate may help")}));
  adopt_leaders_random_state(world_);
  std::vector<int32_t> chunks(source_.chunk_count(Use::training));
  std::iota(chunks.begin(), chunks.end(), 0);
  if (job_.settings.shuffle && chunks.size() > 1) chunks = shuffled(chunks);

  // In each round every rank has a chunk of its own, while they last. A table is one round.
  const bool is_chunked = source_.is_chunked();
  const int64_t rounds = data::batches_in(std::ssize(chunks), world_.size());
  if (is_chunked) replica.diverge();
  for (int64_t done = 0; done < rounds; ++done) {
    const int64_t place = is_chunked ? done * world_.size() + world_.rank() : 0;
    const auto examples = place < std::ssize(chunks) ? source_.load(Use::training, chunks[place])
                                                     : std::make_shared<const data::Examples>();
    if (is_chunked || world_.leads()) pass.count(*examples);
    const std::vector<int32_t> order =
        job_.settings.shuffle ? shuffled(examples->rows) : examples->rows;
    if (!is_chunked) replica.diverge();
    const std::vector<data::Rows> batches = own_batches_of(order);
    // Each chunk has an equal share of a schedule, since their sizes are not known in advance.
    const int64_t steps = data::batches_in(std::ssize(batches), step.batches_in_step());
    for (int64_t i = 0; i < std::ssize(batches); ++i) {
      const Position position{epoch(), done * steps + i / step.batches_in_step(), rounds * steps};
      const double factor = monitor_->rate_factor(position);
      step(batch_of_rows(*examples, batches[i]),
           {.is_last = i + 1 == std::ssize(batches), .rate_factor = factor});
      pass.rate =
          factor * model_.optimizer->rule().learning_rate(model_.optimizer->groups.at(0).options);
      job_.after_batch(static_cast<double>(position.step + 1) / static_cast<double>(position.steps),
                       pass.total / pass.weight);
    }
  }
  step.finish();
  replica.finish();
  pass.pool(world_);
  pass.check_has_rows("train");
}

void Fit::validate(Pass& pass) {
  const nn::ForcedMode mode(false, false);
  for (int64_t chunk = 0; chunk < source_.chunk_count(Use::validation); ++chunk) {
    // The ranks divide a table's rows, and take chunks in turn.
    const bool is_own = chunk % world_.size() == world_.rank();
    const bool is_divided = source_.keeps(Use::validation);
    if (!is_own && !is_divided) continue;
    const auto examples = source_.load(Use::validation, chunk);
    if (is_own) pass.count(*examples);
    data::Rows left = examples->rows;
    if (is_divided) {
      const Share share = share_of(std::ssize(left), world_.rank(), world_.size());
      left = left.subspan(share.first, share.count);
    }
    while (!left.empty()) {
      const data::Rows rows =
          left.first(std::min(std::ssize(left), examples->inputs->evaluation_batch()));
      left = left.subspan(rows.size());
      const data::Batch batch = batch_of_rows(*examples, rows);
      const Tensor outputs = outputs_for(*model_.module, *encoding_, batch.inputs);
      pass.add(batch, outputs, objective_(outputs, batch.targets[0], batch.targets[1]));
      job_.after_batch(1, pass.total / pass.weight);
    }
  }
  pass.pool(world_);
  pass.check_has_rows("validate");
}

void Fit::run_epoch() {
  const auto began = std::chrono::steady_clock::now();
  Pass training{{job_.settings.metrics, *encoding_}};
  Pass validation = training;
  std::vector<double> figures{static_cast<double>(epoch() + 1)};
  train(training);
  training.report(figures);
  if (source_.validates()) {
    validate(validation);
    validation.report(figures);
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
  const double seconds = world_.meet("the end of an epoch", {taken.count()})[0][0];
  figures.insert(figures.end(),
                 {training.rate, static_cast<double>(training.rows),
                  static_cast<double>(training.skipped + validation.skipped),
                  static_cast<double>(training.dropped + validation.dropped), seconds});
  if (monitor_->add(figures[monitored_]) && job_.settings.patience) {
    progress_->best = snapshot_of(*model_.module);
  }
  progress_->history.push_back(std::move(figures));
  note_random_state();
}

void Fit::note_random_state() {
  progress_->random = tensor::random_state();
  if (model_.device().is_cuda()) progress_->cuda_random = tensor::random_state(model_.device());
}

bool Fit::finish() {
  model_.optimizer->drop_gradients();
  if (!job_.settings.patience || progress_->best.empty()) return false;
  NamedTensors latest = snapshot_of(*model_.module);
  restore_snapshot(*model_.module, progress_->best);
  progress_->latest = std::move(latest);
  return true;
}

}  // namespace kiln::train
