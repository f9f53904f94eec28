// `fit`: joins q's tables and functions, the display, the log and the checkpoint to train::Fit.
#include "train/fit/fit.h"

#include "api/checkpoints/checkpoint.h"
#include "api/distributed_models.h"
#include "api/tables/catalog.h"
#include "api/tables/fit_options.h"
#include "api/tables/interrupt.h"
#include "api/tables/q_table.h"
#include "args/option_values.h"
#include "io/event_log.h"
#include "io/progress.h"
#include "nn/kind.h"

namespace kiln::api {
namespace {

data::Output output_of_loss(const nn::Module& loss) {
  using data::Output;
  constexpr std::pair<std::string_view, Output> outputs[] = {
      {"mse", Output::value},          {"l1", Output::value},
      {"huber", Output::value},        {"smoothl1", Output::value},
      {"quantileloss", Output::value}, {"ce", Output::class_scores},
      {"nll", Output::class_scores},   {"multimargin", Output::class_scores},
      {"bcelogits", Output::logit},    {"multisoft", Output::logit},
      {"bce", Output::probability},    {"kl", Output::log_value},
  };
  const nn::Kind& kind = loss.kind();
  if (kind.name == "quantileloss") {
    const Value quantiles = kind.signature.field("quantiles").write(loss.options());
    if (quantiles.view().count() > 1) {
      fail("quantileloss must have one quantile here, got ", quantiles.view().count(),
           ": fit a model for each");
    }
  }
  for (const auto& [name, output] : outputs) {
    if (name == kind.name) return output;
  }
  const bool is_log =
      kind.name == "poissonloss" && args::OptionValues(kind.signature, loss.options()).flag("log");
  return is_log ? Output::log_value : Output::raw_value;
}

train::LossFunction unreduced_loss(Call& call, nn::Module& loss) {
  const nn::ModulePointer copy = loss.clone();
  const Value none = k::symbol("none");
  const std::vector<k::Entry> change{{"reduce", none}};
  copy->set_options(loss.kind().signature.update(loss.options(), change, call));
  return [copy](const Tensor& output, const Tensor& target) {
    return copy->forward({output, target}).front();
  };
}

Tensor call_q_loss(QFunction function, const Tensor& output, const Tensor& target) {
  // A call of its own, so that the handles of one batch are not held until `fit` ends.
  Call batch(Ownership::automatic, {});
  k::List arguments;
  arguments.add(batch.handle(output)).add(batch.handle(target));
  batch.succeed();
  const Value result = function(std::move(arguments), "the loss");
  const Tensor value = batch.need<Tensor>(result, "the result of the loss");
  if (!value.defined()) fail("the result of the loss is an undefined tensor");
  return value;
}

data::TablePointer table_argument(Call& call, View table, std::string_view name,
                                  std::string whose) {
  auto result = std::make_shared<QTable>(call, table, name);
  result->whose = std::move(whose);
  return result;
}

// A table, or (function;keys).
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

// "px size side -> ret, as 32 x 5 inputs"
std::string fit_summary(const data::Encoding& encoding) {
  const data::Roles& roles = encoding.roles;
  constexpr size_t most_names = 12;
  return text(
      roles.x.size() > most_names ? counted(std::ssize(roles.x), "column") : joined(roles.x, " "),
      " -> ", joined(roles.y, " "), ", as ", roles.window ? text(*roles.window, " x ") : "",
      counted(encoding.input_width() + encoding.index_width(), "input"));
}

// The losses, the metrics and the learning rate of the latest epoch.
io::Figures latest_figures(const train::Progress& progress) {
  io::Figures figures;
  for (size_t i = 1; progress.columns[i] != "rows"; ++i) {
    figures.emplace_back(progress.columns[i], progress.history.back()[i]);
  }
  return figures;
}

// "12 rows skipped for a null target", if there were any.
void note_rows_left_out(io::ProgressDisplay& display, const train::Progress& progress) {
  for (const auto& [column, reason] : {std::pair("skipped", " skipped for a null or new target"),
                                       std::pair("dropped", " dropped for a null feature")}) {
    const auto place = std::ranges::find(progress.columns, column) - progress.columns.begin();
    const auto count = static_cast<int64_t>(progress.history.back()[place]);
    if (count > 0) display.note(counted(count, "row") + reason);
  }
}

bool callback_stops(QFunction callback, const train::Progress& progress) {
  k::List arguments;
  arguments.add(history_row(progress, progress.history.size() - 1));
  return callback(std::move(arguments), "the callback").view().symbol() == "stop";
}

void agree_on_fit(train::World& world, const train::Model& model, const data::Roles& roles,
                  const train::Fit::Job& job) {
  if (world.is_alone()) return;
  agree_on_model(world, model);
  std::vector<std::string> lines{job.output ? "the model's loss" : "a loss in q",
                                 model.encoding ? "a fitted model" : "a new model"};
  add_option_lines(lines, "", data::roles_signature(), roles);
  add_option_lines(lines, "", train::fit_signature(), job.settings);
  world.agree("the options", lines);
}

Value fit_in_world(Call& call, View first, train::World& world) {
  const train::ModelPointer model = call.need<train::ModelPointer>(first, "the first argument");
  const FitOptions options(call, call.argument(2));
  const FitExtras& extras = options.extras;
  auto data = data_argument(call, call.argument(1));
  world.meet(extras.resume ? "fit with resume" : "fit");
  if (extras.resume) resume_from_leader(call, world, extras.checkpoint, *model);
  const auto save_checkpoint = [&] {
    if (extras.checkpoint && world.leads()) save_object(call, *extras.checkpoint, model);
  };

  const data::Roles roles = options.roles(*model);
  train::Fit::Job job{.settings = options.settings(*model), .resumes = extras.resume};
  if (extras.loss) {
    job.loss = std::bind_front(call_q_loss, *extras.loss);
  } else {
    job.output = output_of_loss(*model->loss.module);
    if (roles.weight) job.loss = unreduced_loss(call, *model->loss.module);
  }
  agree_on_fit(world, *model, roles, job);
  data::Holdout holdout{.fraction = job.settings.validate.value_or(0), .gap = job.settings.gap};
  if (const auto table = options.validation_table) {
    holdout.table = table_argument(call, *table, "validate", " of validate");
  }

  std::optional<io::ProgressDisplay> display;
  if (!extras.quiet && world.leads()) display.emplace(job.settings.epochs);
  const InterruptCatcher interrupt;
  const auto stop_if_interrupted = [&] {
    if (interrupt.has_caught()) fail("interrupted; the model keeps what it has learnt so far");
  };
  if (auto* chunks = std::get_if<data::Chunks>(&data)) {
    chunks->read = [&, read = chunks->read](int64_t index) {
      stop_if_interrupted();
      if (display) display->erase();
      return read(index);
    };
  }
  int64_t epoch = 0;
  job.after_batch = [&](double fraction, double loss) {
    stop_if_interrupted();
    if (display) display->batch(epoch, fraction, loss);
  };

  data::Source source(std::move(data), roles, std::move(holdout));
  std::optional<io::EventLog> log;
  if (extras.tensorboard && world.leads()) log.emplace(*extras.tensorboard);
  train::Fit fit(*model, source, world, std::move(job));
  const train::Progress& progress = fit.progress();
  if (display) display->note(fit_summary(fit.encoding()));
  for (bool stopped = false; !stopped && !fit.is_done();) {
    const bool is_first = std::exchange(epoch, fit.epoch() + 1) == 0;
    fit.run_epoch();
    if (display && is_first) note_rows_left_out(*display, progress);
    if (display) display->epoch(epoch, latest_figures(progress));
    if (log) log->add(epoch, latest_figures(progress));
    stopped =
        world.any("the callback", extras.callback && callback_stops(*extras.callback, progress));
    fit.note_random_state();
    save_checkpoint();
  }
  if (fit.finish()) save_checkpoint();
  stop_if_interrupted();
  Value history = history_table(progress);
  world.meet("the end of fit");
  return history;
}

Value fit_model(Call& call, View first) {
  const train::WorldPointer world = train::World::current();  // a callback may leave it
  Value history = k::null();
  world->together([&] { history = fit_in_world(call, first, *world); });
  return history;
}

}  // namespace

void add_fit_functions(Functions& functions) {
  add(functions, {{"fit", "[model;table;opts] | [model;(function;keys);opts]",
                   "Trains a model on a table's columns, and returns a row for each epoch.",
                   fit_model, Access::changes, 3}});
}

}  // namespace kiln::api
