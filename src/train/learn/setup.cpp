#include "train/learn/setup.h"

#include "data/picked_rows.h"
#include "nn/kind.h"
#include "train/distributed/division.h"
#include "train/fit/pass.h"
#include "train/fit/preparation.h"
#include "train/learn/columns.h"

namespace kiln::train {
namespace {

constexpr int64_t few_rows = 1000;

bool is_one_table(const FitJob& job) {
  return std::holds_alternative<data::TablePointer>(job.data);
}

// The table, or the first chunk that has rows.
data::TablePointer sample_of(const FitJob& job) {
  const auto* chunks = std::get_if<data::Chunks>(&job.data);
  for (int64_t i = 0; i < (chunks ? chunks->count : 1); ++i) {
    data::TablePointer table = chunks ? chunks->read(i) : std::get<data::TablePointer>(job.data);
    if (table->rows() > 0) return table;
  }
  fail(chunks ? "the chunks have no rows" : "the table has no rows");
}

// A row of weight 0 has no part in any choice. The result borrows the table.
data::TablePointer weighted_rows(const data::TablePointer& table, const data::Roles& roles) {
  const data::Split split(*table, {.weight = roles.weight}, data::Use::training);
  const int64_t count = split.count(data::Use::training);
  if (count == 0 || count == table->rows()) return table;
  std::vector<int32_t> rows;
  for (int32_t row = 0; row < table->rows(); ++row) {
    if (split.of(row) == data::Use::training) rows.push_back(row);
  }
  auto picked = std::make_shared<data::PickedRows>(*table, std::move(rows));
  picked->whose = table->whose + ", among the rows that have weight,";
  return picked;
}

// "px size", or a count of many.
std::string columns_in_words(const std::vector<std::string>& names) {
  constexpr size_t most_names = 8;
  return names.size() > most_names ? counted(std::ssize(names), "column") : joined(names, " ");
}

data::Roles roles_for(const LearnJob& job, const data::Table& sample, LearnObserver& observer) {
  auto [roles, left_out] =
      choose_columns(job.fit.roles, sample, is_one_table(job.fit), !job.is_given("nulls"));
  if (!left_out.empty()) observer.note("left out, as guids or all null: " + joined(left_out, " "));
  constexpr int64_t least_rows_of_a_category = 3;
  if (!job.is_given("mincount") && sample.rows() > few_rows)
    roles.mincount = least_rows_of_a_category;
  if (!job.is_given("partial")) {
    roles.partial =
        !job.fit.custom_loss && (roles.y.size() > 1 || sample.column(roles.y[0]).width > 1);
  }
  return std::move(roles);
}

nn::Loss loss_of(const LearnJob& job, data::Roles& roles, const data::Table& sample) {
  if (const std::vector<double>& quantiles = job.overrides.quantiles; !quantiles.empty()) {
    if (job.loss || job.fit.custom_loss)
      fail("quantiles chooses the loss, so it cannot go with loss");
    return loss_named("quantileloss", {{"quantiles", quantiles}});
  }
  if (job.loss) return {job.loss->clone()};
  return job.fit.custom_loss ? loss_named("mse") : choose_loss(roles, sample);
}

void choose_validation(FitJob& job, const data::Table& sample, bool chooses_split) {
  const int64_t rows = sample.rows();
  const data::Roles& roles = job.roles;
  FitSettings& settings = job.settings;
  const bool has_order = !is_one_table(job) || roles.time || !roles.by.empty() ||
                         roles.looks_back() || settings.gap != data::Gap() ||
                         !settings.batchby.empty();
  // Rows in order of time are usually noisy, and it takes more of them to tell networks apart.
  settings.validate = has_order || rows < few_rows ? 0.2 : 0.1;
  if (!chooses_split) return;
  const bool is_by_group = is_one_table(job) && !roles.time && !roles.by.empty() &&
                           settings.batchby.empty() &&
                           data::Groups(sample, {.by = roles.by}).count() <= rows / 5;
  settings.split = !has_order ? "random" : is_by_group ? "eachgroup" : "last";
}

Tensor sample_floats(const data::Examples& examples, const data::Encoding& encoding) {
  const int64_t count = std::ssize(examples.rows);
  const int64_t wanted = std::min(count, 16 * examples.inputs->evaluation_batch());
  std::vector<int32_t> rows(wanted);
  for (int64_t i = 0; i < wanted; ++i) {
    rows[i] = examples.rows[wanted == count ? i : Hasher().add(i).result() % count];
  }
  const Tensor floats = examples.inputs->gather(rows).front();
  return encoding.roles.window ? floats.select(1, -1).clone() : floats;
}

// "robust for px size; index for sym"
std::string encodings_in_words(const data::Encoding& encoding) {
  std::map<data::Method, std::vector<std::string>> columns;
  for (const data::Field& field : encoding.features) columns[field.method].push_back(field.column);
  std::vector<std::string> parts;
  parts.reserve(columns.size());
  for (const auto& [method, names] : columns) {
    parts.push_back(text(data::method_name(method), " for ", columns_in_words(names)));
  }
  return joined(parts, "; ");
}

std::string validation_in_words(const FitJob& job) {
  const data::Holdout holdout = job.settings.holdout(job.validation_table);
  if (holdout.fraction == 0) return holdout.start || holdout.table ? "as given" : "none";
  const std::string share = text(100 * holdout.fraction, "% of ");
  if (holdout.split == "random") return share + "the rows, at random";
  return "the last " + share +
         (!is_one_table(job)        ? "the chunks"
          : holdout.split == "last" ? "the rows"
                                    : "each group");
}

}  // namespace

Setup::Setup(const LearnJob& job, World& world, LearnObserver& observer)
    : fit(job.fit), chooses_rows(!job.is_given("validate")) {
  const data::TablePointer whole = sample_of(fit);
  const data::TablePointer sample = weighted_rows(whole, fit.roles);
  fit.roles = roles_for(job, *sample, observer);
  loss = loss_of(job, fit.roles, *sample);
  if (chooses_rows) choose_validation(fit, *sample, !job.is_given("split"));

  // Validation rows that are trained on in the end count for the encoding, so it has their symbols.
  source = std::make_unique<data::Source>(fit.source());
  std::optional<data::Source> all;
  if (chooses_rows) all.emplace(on_all_rows(fit.settings).source());
  encoding =
      learnt_encoding(fit.custom_loss ? nullptr : loss.module.get(), all ? *all : *source, world);
  source->encode(encoding, at::kFloat);

  const int64_t chunks = source->chunk_count(data::Use::training);
  data::RowCounts counts;
  for (int64_t chunk = 0; chunk < chunks && counts.used == 0; ++chunk) {
    const auto examples = source->load(data::Use::training, chunk);
    counts += examples->counts;
    if (counts.used == 0) continue;
    rows = counts.used * chunks;
    if (encoding->input_width() > 0) floats = sample_floats(*examples, *encoding);
    if (!examples->batch_keys.defined()) continue;
    rows_in_batch = static_cast<double>(counts.used) /
                    static_cast<double>(rows_by_key(*examples, examples->rows).size());
  }
  check_has_rows(counts, "train");
  observer.note(text("encodings: ", encodings_in_words(*encoding), "; nulls: ", fit.roles.nulls));
  observer.note(text("loss: ", fit.custom_loss ? "as given" : loss.module->kind().name, " on ",
                     columns_in_words(fit.roles.y), "; validation: ", validation_in_words(fit)));
}

FitJob Setup::on_all_rows(const FitSettings& settings) const {
  FitJob job = fit;
  job.settings = settings;
  job.settings.validate.reset();
  job.settings.split = "last";
  job.settings.gap = {};
  return job;
}

}  // namespace kiln::train
