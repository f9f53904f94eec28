#include "train/fit/preparation.h"

#include "nn/bidirectional.h"
#include "nn/independence.h"
#include "nn/size_inference.h"
#include "train/distributed/replica.h"
#include "train/fit/pass.h"
#include "train/fit/progress.h"

namespace kiln::train {
namespace {

// The inputs of three rows of the first chunk that has any.
Tensors sample_inputs(const data::Source& source) {
  data::RowCounts counts;
  for (int64_t chunk = 0; chunk < source.chunk_count(data::Use::training); ++chunk) {
    const auto examples = source.load(data::Use::training, chunk);
    counts += examples->counts;
    const std::vector<int32_t>& rows = examples->rows;
    if (rows.empty()) continue;
    return examples->inputs->gather(std::array{rows.front(), rows[rows.size() / 2], rows.back()});
  }
  check_has_rows(counts, "train");
  return {};
}

// Gives the first two rows different codes, each within its column's range.
void vary_indices(const Tensor& indices, const data::Encoding& encoding) {
  for (const data::FeatureLayout& feature : data::InputLayout(encoding).features) {
    if (feature.field->method != data::Method::index) continue;
    const int64_t codes = feature.field->codes();
    const Tensor column = indices.select(-1, feature.index);
    column.fill_(feature.first_code + std::min<int64_t>(1, codes - 1));
    column[1].fill_(feature.first_code + (codes > 2 ? 2 : 0));
  }
}

// "`a`b", or its start if there are many.
std::string listed_columns(std::vector<std::string> names) {
  constexpr size_t most_names = 8;
  names.erase(std::ranges::unique(names).begin(), names.end());
  const size_t count = names.size();
  names.resize(std::min(count, most_names));
  return text('`', joined(names, "`"),
              count > most_names ? text(" and ", count - most_names, " more") : "");
}

void warn_of_constants(const data::Encoding& encoding) {
  std::vector<std::string> names;
  for (const data::Field& field : encoding.features) {
    if (field.has_constants()) names.push_back(field.column);
  }
  if (names.empty()) return;
  TORCH_WARN(
      "the model ignores features that were constant in the training rows of its first fit: ",
      listed_columns(std::move(names)));
}

void warn_of_standardised_targets(const data::Encoding& encoding) {
  const data::Roles& roles = encoding.roles;
  std::vector<std::string> names;
  for (const data::Field& target : encoding.targets) {
    // If the column is also a feature, its entry in `encode` is the feature's.
    const bool is_chosen =
        roles.encode.contains(target.column) && !std::ranges::count(roles.x, target.column);
    if (target.method == data::Method::standard && !is_chosen) names.push_back(target.column);
  }
  if (names.empty()) return;
  TORCH_WARN("the loss is given ", listed_columns(std::move(names)), " standardised, and predict ",
             "scales the outputs back. If they are no estimates of the target, as positions are ",
             "not, set the option encode to `raw for it in a new model; `standard silences this");
}

}  // namespace

void check_needs_no_custom_loss(const Model& model) {
  if (!model.progress || !model.progress->has_custom_loss) return;
  fail("this needs the option loss, as before: the model was fitted with a loss function, which ",
       "it does not keep. To train on the model's own loss instead, give loss as ::");
}

void check_loss_suits_encoding(const Model& model) {
  const nn::Module& loss = *model.loss.module;
  if (output_of_loss(loss) != model.encoding->output) {
    fail("the model was fitted with another sort of loss: make a new model to change that");
  }
  if (quantiles_of_loss(loss) != model.encoding->quantiles) {
    fail("the model was fitted for other quantiles: make a new model to change them");
  }
}

data::EncodingPointer learnt_encoding(const nn::Module* loss, data::Source& source, World& world) {
  const auto output = loss ? std::optional(output_of_loss(*loss)) : std::nullopt;
  data::Encoding encoding = source.learn(output, peers_in(world, "learning the encoding"));
  if (loss) encoding.quantiles = quantiles_of_loss(*loss);
  encoding.name_results();
  return std::make_shared<data::Encoding>(std::move(encoding));
}

data::EncodingPointer encoding_for(const Model& model, bool has_custom_loss, data::Source& source,
                                   World& world) {
  if (!model.encoding)
    return learnt_encoding(has_custom_loss ? nullptr : model.loss.module.get(), source, world);
  if (!has_custom_loss) check_loss_suits_encoding(model);
  return model.encoding;
}

void prepare_network(nn::Module& module, const data::Source& source,
                     const data::Encoding& encoding) {
  const Tensors sample = sample_inputs(source);
  if (source.validates() && !source.is_chunked()) {
    check_has_rows(source.load(data::Use::validation, 0)->counts, "validate");
  }
  const nn::ForcedMode mode(false, false);
  nn::size_atomically(module, [&] {
    if (encoding.index_width() > 0) nn::size_embeddings(module, encoding.index_codes());
    outputs_for(module, encoding, sample);
    if (encoding.index_width() > 0) vary_indices(sample.back(), encoding);
    nn::check_rows_independent(module, sample);
  });
}

void warn_of_surprises(nn::Module& module, const data::Encoding& encoding, bool has_custom_loss) {
  warn_of_constants(encoding);
  if (has_custom_loss) warn_of_standardised_targets(encoding);
  nn::warn_of_unfinished_directions(module);
}

}  // namespace kiln::train
