#include "api/tables/fit_options.h"

#include "api/tables/q_table.h"
#include "data/encoding.h"
#include "train/fit/progress.h"

namespace kiln::api {
namespace {

template <class Struct>
Struct with_entries(const args::Signature& signature, Struct start,
                    const std::vector<k::Entry>& entries, Call& call) {
  return std::any_cast<Struct>(signature.update(std::move(start), entries, call));
}

}  // namespace

const args::Signature& fit_extras_signature() {
  using args::option;
  static const args::Signature signature = args::describe<FitExtras>({
      option("loss", &FitExtras::loss,
             "{[output;target] ..} on tensors, in place of the model's loss; :: for the model's"),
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

FitOptions::FitOptions(Call& call, View options) : call_(call) {
  if (!args::has_named_options(options, call)) return;
  std::vector<k::Entry> for_extras;
  const std::pair<const args::Signature&, std::vector<k::Entry>&> sorts[] = {
      {data::roles_signature(), roles_},
      {train::fit_signature(), settings_},
      {fit_extras_signature(), for_extras}};
  std::vector<std::string> known;
  for (const auto& [signature, entries] : sorts) {
    for (const args::Field& field : signature.fields()) known.push_back(field.name);
  }
  for (const k::Entry& entry : entries_.emplace(options)) {
    if (!std::ranges::count(known, entry.name)) fail_unknown("option", entry.name, known);
    names_loss |= entry.name == "loss";
    if (entry.name == "validate" && is_any_table(entry.value)) {
      validation_table = entry.value;
      continue;
    }
    for (const auto& [signature, entries] : sorts) {
      if (std::ranges::count(signature.fields(), entry.name, &args::Field::name))
        entries.push_back(entry);
    }
  }
  extras = with_entries(fit_extras_signature(), extras, for_extras, call);
  roles({});
  settings({});
}

data::Roles FitOptions::roles(const train::Model& model) const {
  const args::Signature& signature = data::roles_signature();
  if (!model.encoding) return with_entries(signature, data::Roles(), roles_, call_);
  const data::Roles& kept = model.encoding->roles;
  for (const k::Entry& entry : roles_) {
    if (with_entries(signature, kept, {entry}, call_) == kept) continue;
    fail("the model keeps the encoding of its first fit, which had another ", entry.name,
         ": make a new model to change that");
  }
  return kept;
}

train::FitSettings FitOptions::settings(const train::Model& model) const {
  train::FitSettings start;
  if (extras.resume && model.progress) start = model.progress->settings;
  if (validation_table) start.validate.reset();
  return with_entries(train::fit_signature(), start, settings_, call_);
}

}  // namespace kiln::api
