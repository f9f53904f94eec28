// `fit` and `learn`: connect q's tables and functions, the display, the log and the checkpoint to
// the training loop in src/train.
#include "api/tables/catalog.h"
#include "api/tables/collective.h"
#include "api/tables/fit_reporter.h"
#include "io/checkpoint/checkpoint.h"
#include "tensor/random_state.h"
#include "train/learn/learn.h"

namespace kiln::api {
namespace {

Value fit_model(Call& call, View first) {
  return on_all_ranks("fit", [&](train::World& world) {
    const train::ModelPointer model = call.need<train::ModelPointer>(first, "the first argument");
    const FitOptions options(call, {call, call.argument(2), fit_signatures()});
    return history_table(*fit_with_options(model, call.argument(1), options, world));
  });
}

class LearnReporter final : public train::LearnObserver {
 public:
  LearnReporter(const FitExtras& extras, bool is_root) : extras_(extras), is_root_(is_root) {}

  void note(const std::string& line) override {
    end_training();
    if (is_root_ && !extras_.quiet) io::print(line + "\n");
  }

  train::FitObserver& begin(const std::string& network, int64_t epochs, bool is_closing) override {
    end_training();
    FitExtras own = is_closing ? FitExtras{.quiet = extras_.quiet} : extras_;
    if (own.tensorboard) *own.tensorboard /= network;
    return training_.emplace(nullptr, std::move(own), epochs, is_root_);
  }

  void before_reading_chunk() {
    if (training_) training_->before_reading_chunk();
  }

  void end_training() {
    if (training_) training_->stop_if_interrupted();
    training_.reset();
  }

 private:
  const FitExtras& extras_;
  const bool is_root_;
  std::optional<FitReporter> training_;
};

// Takes `loss` out of the options if it names one of Kiln's, or is one.
nn::ModulePointer take_built_in_loss(Call& call, OptionSet& given) {
  const std::optional<View> loss = given.find("loss");
  if (!loss) return nullptr;
  const std::optional<std::string> name = loss->symbol();
  const nn::Loss* handle = call.find<nn::Loss>(*loss);
  if (!name && !handle) return nullptr;
  given.remove("loss");
  return name ? train::loss_named(*name).module : handle->module;
}

train::ModelPointer learn_in_world(Call& call, View data, train::World& world) {
  OptionSet given(call, call.argument(1), fit_signatures());
  train::LearnJob job{.loss = take_built_in_loss(call, given)};
  const FitOptions options(call, given);
  const FitExtras& extras = options.extras;
  if (extras.resume) {
    if (!extras.checkpoint) fail("resume needs the option checkpoint");
    if (auto saved = io::fitted_model_in(world, *extras.checkpoint)) return saved;
  }
  job.fit = options.job(data);
  job.fit.resumes = false;
  job.fit.roles = options.roles({});
  job.fit.settings = options.settings({});
  job.over = std::bind_front(&FitOptions::over, &options);
  job.is_given = [&](std::string_view name) {
    const std::optional<View> value = given.find(name);
    return value && !value->is_null();
  };
  job.overrides = options.overrides;

  LearnReporter reporter(extras, world.is_root());
  before_each_chunk(job.fit, [&] { reporter.before_reading_chunk(); });
  auto model = std::make_shared<train::Model>(train::learn(job, world, reporter));
  reporter.end_training();
  if (extras.checkpoint && world.is_root()) io::save_object(*extras.checkpoint, model);
  return model;
}

Value learn_model(Call& call, View first) {
  return on_all_ranks("learn", [&](train::World& world) {
    world.barrier("learn");
    return call.handle(learn_in_world(call, first, world));
  });
}

}  // namespace

std::shared_ptr<const train::Progress> fit_with_options(const train::ModelPointer& model, View data,
                                                        const FitOptions& options,
                                                        train::World& world) {
  const FitExtras& extras = options.extras;
  train::FitJob job = options.job(data);
  world.barrier(extras.resume ? "fit with resume" : "fit");
  const tensor::SeedGuard draws(options.overrides.seed, model->device());
  const train::OverriddenModel overridden(*model, options.overrides, extras.loss.has_value());
  if (extras.resume) io::resume_from_file(world, extras.checkpoint, *model);
  // Options that were left out come from the model, which may have just loaded them from the file.
  job.roles = options.roles(*model);
  job.settings = options.settings(*model);

  FitReporter reporter(model, extras, job.settings.epochs, world.is_root());
  before_each_chunk(job, [&] { reporter.before_reading_chunk(); });
  auto progress = train::fit(*model, job, world, reporter);
  reporter.stop_if_interrupted();
  return progress;
}

void add_fit_functions(Functions& functions) {
  add(functions, {{"fit", "[model;table;opts] | [model;(function;keys);opts]",
                   "Trains a model on a table's columns, and returns a row for each epoch.",
                   fit_model, Access::changes, 3},
                  {"learn", "[table;opts] | [(function;keys);opts]",
                   "Chooses and trains a network for a table's columns, and returns the model.",
                   learn_model, Access::changes, 2}});
}

}  // namespace kiln::api
