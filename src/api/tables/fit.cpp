// `fit`: joins q's tables and functions, the display, the log and the checkpoint to train::fit.
#include "train/fit/fit.h"

#include "api/tables/catalog.h"
#include "api/tables/fit_options.h"
#include "api/tables/interrupt.h"
#include "api/tables/q_table.h"
#include "io/checkpoint/checkpoint.h"
#include "io/event_log.h"
#include "io/progress.h"

namespace kiln::api {
namespace {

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

train::OwnLoss loss_from_q(QFunction function) {
  const Value source = result_from_q(
      kdb::k(0, "string", Value::retain(View(function.function)).release(), kdb::K{}), "the loss");
  return {std::bind_front(call_q_loss, function), source.view().string().value_or("")};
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

// What `fit` shows, logs and saves, which rank 0 alone does, and its callback and Ctrl-C.
class FitReporter final : public train::FitObserver {
 public:
  FitReporter(train::ModelPointer model, const FitExtras& extras, int64_t epochs, bool leads)
      : model_(std::move(model)), extras_(extras), leads_(leads) {
    if (leads && !extras.quiet) display_.emplace(epochs);
    if (leads && extras.tensorboard) log_.emplace(*extras.tensorboard);
  }

  void stop_if_interrupted() const {
    if (interrupt_.has_caught()) fail("interrupted; the model keeps what it has learnt so far");
  }

  void before_reading_chunk() {
    stop_if_interrupted();
    if (display_) display_->erase();
  }

  void begin(const data::Encoding& encoding) override {
    weighs_rows_ = encoding.roles.weight.has_value();
    if (display_) display_->note(fit_summary(encoding));
  }

  void after_batch(int64_t epoch, double fraction, double mean_loss) override {
    stop_if_interrupted();
    if (display_) display_->batch(epoch, fraction, mean_loss);
  }

  bool after_epoch(const train::Progress& progress, const data::RowCounts& rows) override {
    if (display_ && std::exchange(is_first_epoch_, false)) note_rows_left_out(*display_, rows);
    if (display_) display_->epoch(progress.epochs(), latest_figures(progress));
    if (log_) log_->add(progress.epochs(), latest_figures(progress));
    if (!extras_.callback) return false;
    k::List arguments;
    arguments.add(history_row(progress, progress.history.size() - 1));
    return (*extras_.callback)(std::move(arguments), "the callback").view().symbol() == "stop";
  }

  void save() override {
    if (leads_ && extras_.checkpoint) io::save_object(*extras_.checkpoint, model_);
  }

 private:
  void note_rows_left_out(io::ProgressDisplay& display, const data::RowCounts& rows) const {
    const auto note = [&](int64_t count, const char* noun, const std::string& reason) {
      if (count > 0) display.note(counted(count, noun) + reason);
    };
    note(rows.skipped, "row",
         text(" skipped for a null or new target", weighs_rows_ ? ", or for weight 0" : ""));
    note(rows.dropped, "row", " dropped for a null feature");
    note(rows.short_groups, "group", " left out for having fewer rows than the window");
  }

  const train::ModelPointer model_;
  const FitExtras& extras_;
  const bool leads_;
  const InterruptCatcher interrupt_;
  std::optional<io::ProgressDisplay> display_;
  std::optional<io::EventLog> log_;
  bool weighs_rows_ = false, is_first_epoch_ = true;
};

Value fit_in_world(Call& call, View first, train::World& world) {
  const train::ModelPointer model = call.need<train::ModelPointer>(first, "the first argument");
  const FitOptions options(call, call.argument(2));
  const FitExtras& extras = options.extras;
  train::FitJob job{.data = data_argument(call, call.argument(1)),
                    .chooses_models_loss = options.names_loss,
                    .resumes = extras.resume};
  if (extras.loss) job.own_loss = loss_from_q(*extras.loss);
  if (const auto table = options.validation_table) {
    job.validation_table = table_argument(call, *table, "validate", " of validate");
  }
  world.meet(extras.resume ? "fit with resume" : "fit");
  if (extras.resume) io::resume_from_file(world, extras.checkpoint, *model);
  // What is left out of the options is as the model has kept it, perhaps from that file.
  job.roles = options.roles(*model);
  job.settings = options.settings(*model);

  FitReporter reporter(model, extras, job.settings.epochs, world.leads());
  if (auto* chunks = std::get_if<data::Chunks>(&job.data)) {
    chunks->read = [&reporter, read = chunks->read](int64_t index) {
      reporter.before_reading_chunk();
      return read(index);
    };
  }
  const auto progress = train::fit(*model, std::move(job), world, reporter);
  reporter.stop_if_interrupted();
  Value history = history_table(*progress);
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
