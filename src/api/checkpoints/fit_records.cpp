#include "api/checkpoints/fit_records.h"

#include "api/checkpoints/option_records.h"
#include "data/encoding.h"
#include "train/fit/progress.h"

namespace kiln::api {
namespace {

using io::member_of;

template <class Items, class Write>
Json record_each(const Items& items, Write write) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(write(item));
  return list;
}

template <class Read>
auto load_each(const Json& record, const char* key, Read read) {
  const auto items = io::items_of(member_of(record, key)) | std::views::transform(read);
  return std::vector(items.begin(), items.end());
}

Json record_field(const data::Field& field) {
  return {{"column", io::text_to_json(field.column)},
          {"type", data::type_name(field.type)},
          {"width", field.width},
          {"encoding", data::method_name(field.method)},
          {"origin", field.origin},
          {"mean", record_each(field.mean, io::number_to_json)},
          {"deviation", record_each(field.deviation, io::number_to_json)},
          {"categories", record_each(field.categories, io::text_to_json)}};
}

data::Field load_field(const Json& record) {
  return {.column = symbol_from_json(member_of(record, "column")),
          .type = data::type_named(symbol_from_json(member_of(record, "type"))),
          .width = io::integer_from_json(member_of(record, "width")),
          .method = data::method_named(symbol_from_json(member_of(record, "encoding"))),
          .origin = io::integer_from_json(member_of(record, "origin")),
          .mean = load_each(record, "mean", io::number_from_json),
          .deviation = load_each(record, "deviation", io::number_from_json),
          .categories = load_each(record, "categories", symbol_from_json)};
}

Json record_encoding(const data::Encoding& encoding) {
  return {{"roles", record_options(data::roles_signature(), encoding.roles)},
          {"features", record_each(encoding.features, record_field)},
          {"targets", record_each(encoding.targets, record_field)},
          {"output", data::output_name(encoding.output)},
          {"meanweight", io::number_to_json(encoding.mean_weight)}};
}

data::Encoding load_encoding(const Json& record) {
  data::Encoding encoding{
      std::any_cast<data::Roles>(load_options(data::roles_signature(), member_of(record, "roles"))),
      load_each(record, "features", load_field), load_each(record, "targets", load_field),
      data::output_named(symbol_from_json(member_of(record, "output"))),
      io::number_from_json(member_of(record, "meanweight"))};
  encoding.check();
  return encoding;
}

Json record_progress(const train::Progress& progress, TensorRecorder& tensors) {
  const Tensor history =
      at::empty({std::ssize(progress.history), std::ssize(progress.columns)}, at::kDouble);
  double* figures = history.mutable_data_ptr<double>();
  for (const auto& row : progress.history) figures = std::ranges::copy(row, figures).out;
  return {{"options", record_options(train::fit_signature(), progress.settings)},
          {"ownloss", progress.has_own_loss},
          {"columns", progress.columns},
          {"history", tensors.add("fit.history", history)},
          {"best", tensors.add("fit.best", progress.best)},
          {"latest", tensors.add("fit.latest", progress.latest)},
          {"random", tensors.add("fit.random", progress.random)},
          {"cudarandom", tensors.add("fit.cudarandom", progress.cuda_random)}};
}

train::Progress load_progress(const Json& record, TensorLoader& tensors) {
  train::Progress progress{.settings = std::any_cast<train::FitSettings>(
                               load_options(train::fit_signature(), member_of(record, "options"))),
                           .has_own_loss = io::boolean_from_json(member_of(record, "ownloss")),
                           .columns = load_each(record, "columns", symbol_from_json),
                           .best = tensors.get_named(member_of(record, "best")),
                           .latest = tensors.get_named(member_of(record, "latest")),
                           .random = tensors.get(member_of(record, "random"))};
  if (record.contains("cudarandom")) progress.cuda_random = tensors.get(record["cudarandom"]);
  const Tensor history = tensors.get(member_of(record, "history"));
  if (!history.defined() || history.is_sparse() || history.scalar_type() != at::kDouble ||
      history.dim() != 2 || history.size(1) != std::ssize(progress.columns) ||
      progress.columns.empty()) {
    fail("the history does not fit its columns");
  }
  const Tensor dense = history.contiguous();
  for (int64_t epoch = 0; epoch < dense.size(0); ++epoch) {
    const double* row = dense.const_data_ptr<double>() + epoch * dense.size(1);
    progress.history.emplace_back(row, row + dense.size(1));
  }
  return progress;
}

}  // namespace

Json record_fit(const train::Model& model, TensorRecorder& tensors) {
  if (!model.encoding) return nullptr;
  return {{"encoding", record_encoding(*model.encoding)},
          {"progress", record_progress(*model.progress, tensors)}};
}

void load_fit_record(const Json& record, TensorLoader& tensors, train::Model& model) {
  if (record.is_null()) return;
  model.encoding = std::make_shared<data::Encoding>(load_encoding(member_of(record, "encoding")));
  model.progress =
      std::make_shared<train::Progress>(load_progress(member_of(record, "progress"), tensors));
}

}  // namespace kiln::api
