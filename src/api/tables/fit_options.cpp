#include "api/tables/fit_options.h"

#include "api/tables/metrics.h"
#include "data/role_options.h"
#include "score_api/q_table.h"

namespace kiln::api {
namespace {

Tensor call_q_loss(QFunction function, const Tensor& output, const Tensor& target) {
  // A separate Call, so that the handles of one batch are not held until `fit` ends.
  Call batch(Ownership::automatic, {});
  k::List arguments;
  arguments.add(batch.handle(output)).add(batch.handle(target));
  batch.succeed();
  const Value result = function(std::move(arguments), "the loss");
  const Tensor value = batch.need<Tensor>(result, "the result of the loss");
  if (!value.defined()) fail("the result of the loss is an undefined tensor");
  return value;
}

train::CustomLoss loss_from_q(QFunction function) {
  const Value source = k::result_from_q(
      kdb::k(0, "string", Value::retain(View(function.function)).release(), kdb::K{}), "the loss");
  return {std::bind_front(call_q_loss, function), source.view().string().value_or("")};
}

data::TablePointer table_argument(Call& call, View table, std::string_view name,
                                  std::string whose) {
  auto result = std::make_shared<QTable>(call, table, name);
  result->whose = std::move(whose);
  return result;
}

}  // namespace

const args::Signature& fit_extras_signature() {
  using args::option;
  static const args::Signature signature = args::describe<FitExtras>({
      option("loss", &FitExtras::loss,
             "{[output;target] ..} on tensors, in place of the model's loss; :: for the model's. "
             "learn also takes a loss, or its name"),
      option("callback", &FitExtras::callback,
             "a function of each epoch's row, which may return `stop"),
      option("checkpoint", &FitExtras::checkpoint,
             "the file to save the model to after each epoch"),
      option("resume", &FitExtras::resume,
             "go on from the checkpoint if it exists, or else from the model's last epoch"),
      option("tensorboard", &FitExtras::tensorboard, "the folder for an event log"),
      option("quiet", &FitExtras::quiet, "print nothing"),
  });
  return signature;
}

Signatures fit_signatures() {
  return {&data::roles_signature(), &train::fit_signature(), &fit_extras_signature(),
          &train::overrides_signature()};
}

std::variant<data::TablePointer, data::Chunks> data_argument(Call& call, View given) {
  const bool is_pair = given.is_general_list() && given.count() == 2;
  const auto function = is_pair ? args::Codec<QFunction>::read(given.child(0), call) : std::nullopt;
  if (!function) return table_argument(call, given, "the data", "");
  const View keys = given.child(1);
  const bool is_enumeration = keys.type() >= k::type::enumeration && keys.type() < k::type::table;
  if (!keys.is_list() && !is_enumeration) call.mismatch("the keys", "a list", keys);
  const auto read = [&call, function = *function, keys](int64_t index) {
    k::List arguments;
    const Value key =
        QFunction{keys.raw()}(std::move(k::List().add(k::integer(index))), "the keys");
    arguments.add(Value::retain(key));
    const std::string name = text("chunk ", index);
    return table_argument(call, function(std::move(arguments), name), name, " of " + name);
  };
  return data::Chunks{keys.raw()->n, read};
}

FitOptions::FitOptions(Call& call, OptionSet given) : call_(call), given_(std::move(given)) {
  if (const auto table = given_.find("validate"); table && is_any_table(*table)) {
    validation_table_ = table;
    given_.remove("validate");
  }
  if (const auto metrics = given_.find("metrics"); metrics && metrics->is_dictionary()) {
    metrics_ = args::read<train::MetricList>(*metrics, "metrics", call);
    given_.remove("metrics");
  }
  extras = given_.read<FitExtras>(fit_extras_signature());
  overrides = given_.read<train::Overrides>(train::overrides_signature());
  roles({});
  settings({});
}

train::FitJob FitOptions::job(View data) const {
  train::FitJob job{.data = data_argument(call_, data),
                    .chooses_models_loss = given_.find("loss") || !overrides.quantiles.empty(),
                    .resumes = extras.resume};
  if (extras.loss) job.custom_loss = loss_from_q(*extras.loss);
  if (metrics_) job.custom_metrics = metrics_->own;
  if (validation_table_) {
    job.validation_table = table_argument(call_, *validation_table_, "validate", " of validate");
  }
  return job;
}

data::Roles FitOptions::roles(const train::Model& model) const {
  const args::Signature& signature = data::roles_signature();
  if (!model.encoding) return given_.read<data::Roles>(signature);
  const data::Roles& kept = model.encoding->roles;
  for (const k::Entry& entry : given_.entries_of(signature)) {
    if (std::any_cast<data::Roles>(signature.update(kept, {entry}, call_)) == kept) continue;
    fail("the model keeps the encoding of its first fit, which had another ", entry.name,
         ": make a new model to change that");
  }
  return kept;
}

train::FitSettings FitOptions::settings(const train::Model& model) const {
  return over(extras.resume && model.progress ? model.progress->settings : train::FitSettings());
}

train::FitSettings FitOptions::over(train::FitSettings start) const {
  if (validation_table_) {
    start.validate.reset();
    start.split = "last";
  }
  if (metrics_) start.metrics = metrics_->names;
  return given_.read(train::fit_signature(), std::move(start));
}

}  // namespace kiln::api
