#include "train/learn/networks.h"

#include "args/option_values.h"
#include "nn/kind.h"

namespace kiln::train {
namespace {

using Modules = std::vector<nn::ModulePointer>;

nn::ModulePointer layer(std::string_view name, const args::NamedValues& options = {},
                        const std::vector<std::pair<std::string, std::any>>& tensors = {}) {
  const nn::Kind& kind = find_named(nn::module_kinds(), "module", name);
  nn::ModulePointer module =
      nn::Module::create(kind, args::options_from(kind.signature, options, tensors));
  module->initialize();
  return module;
}

nn::ModulePointer holding(nn::ModulePointer container, const Modules& children) {
  for (const nn::ModulePointer& child : children) container->adopt(child);
  return container;
}

nn::ModulePointer sequence(const Modules& children) {
  return holding(layer("sequential"), children);
}
nn::ModulePointer flattening() { return layer("flatten"); }
nn::ModulePointer linear_layer(int64_t in, int64_t out) {
  return layer("linear", {{"in", in}, {"out", out}});
}

// Layers that give a flat row of so many features.
struct Features {
  Modules layers;
  int64_t width = 0;
};

// The bin edges are values that occur, so a column of few values has a bin between each two.
Tensor quantile_knots(const Tensor& floats, int64_t bins) {
  const Tensor places =
      at::linspace(0, floats.size(0) - 1, bins + 1, at::kDouble).round().to(at::kLong);
  return std::get<0>(floats.sort(0)).index_select(0, places).t().contiguous();
}

Features unbounded_features(const Recipe& recipe, const data::Encoding& encoding,
                            const Tensor& floats) {
  const int64_t width = encoding.input_width(), steps = encoding.roles.window.value_or(1);
  if (recipe.layers == 0) return {{flattening()}, steps * width};
  Features row{.width = width};
  if (encoding.roles.window) row.layers.push_back(layer("laststep"));
  if (recipe.bins > 0) {
    row.layers.push_back(layer("piecewise", {{"in", width}, {"out", recipe.number_size}},
                               {{"knots", quantile_knots(floats, recipe.bins)}}));
    row.width *= recipe.number_size;
  }
  row.layers.push_back(flattening());
  if (steps == 1) return row;
  // The LSTM summarises the recent past, and the linear layer can pick out any one lag.
  const Modules branches{
      sequence(row.layers),
      sequence({layer("lstm", {{"in", width}, {"hidden", recipe.memory}, {"batchfirst", true}}),
                layer("laststep")}),
      sequence({flattening(), linear_layer(steps * width, recipe.memory / 2)})};
  return {{holding(layer("branchcat", {{"dim", int64_t{1}}}), branches)},
          row.width + recipe.memory + recipe.memory / 2};
}

// A value far beyond any in training, such as a bad print, is clipped.
Features number_features(const Recipe& recipe, const data::Encoding& encoding,
                         const Tensor& floats) {
  Features features = unbounded_features(recipe, encoding, floats);
  const auto is_unbounded = [](const data::Field& field) {
    return field.method == data::Method::standard || field.takes_change();
  };
  if (std::ranges::none_of(encoding.features, is_unbounded)) return features;
  const double limit = std::max(2 * floats.abs().max().item<double>(), 10.0);
  features.layers.insert(features.layers.begin(),
                         layer("hardtanh", {{"min", -limit}, {"max", limit}}));
  return features;
}

Features symbol_features(const Recipe& recipe, const data::Encoding& encoding) {
  Features row{.width = encoding.index_width() * recipe.symbol_size};
  if (encoding.roles.window) row.layers.push_back(layer("laststep"));
  // `compile` tries the codes 0 and 1.
  const int64_t codes = std::max<int64_t>(encoding.index_codes(), 2);
  const nn::ModulePointer table = layer("embed", {{"rows", codes}, {"cols", recipe.symbol_size}});
  table->parameters[0].mul_(0.1);  // so that a category with few rows stays near the others
  row.layers.insert(row.layers.end(), {table, flattening()});
  return row;
}

Features all_features(const Recipe& recipe, const data::Encoding& encoding, const Tensor& floats) {
  if (encoding.index_width() == 0) return number_features(recipe, encoding, floats);
  if (encoding.input_width() == 0) return symbol_features(recipe, encoding);
  const Features numbers = number_features(recipe, encoding, floats);
  const Features symbols = symbol_features(recipe, encoding);
  return {{holding(layer("seqjoin"), {sequence(numbers.layers), sequence(symbols.layers),
                                      layer("cat", {{"dim", int64_t{1}}})})},
          numbers.width + symbols.width};
}

std::string averaged_outputs(const data::Encoding& encoding) {
  if (encoding.output == data::Output::logit) return "logits";
  const bool has_scores = encoding.output == data::Output::class_scores;
  return has_scores && encoding.targets.size() == 1 ? "scores" : "values";
}

}  // namespace

std::string Recipe::description(const data::Encoding& encoding) const {
  if (layers == 0) return "one linear layer";
  const bool has_numbers = encoding.input_width() > 0;
  return text(counted(members, "member"), " on ", layers, " shared layers of ", width,
              bins > 0 && has_numbers ? ", piecewise-linear embeddings" : "",
              encoding.roles.window > 1 && has_numbers ? text(", an LSTM of ", memory) : "");
}

nn::ModulePointer network_for(const Recipe& recipe, const data::Encoding& encoding,
                              const Tensor& floats) {
  const at::NoGradGuard no_grad;
  auto [layers, width] = all_features(recipe, encoding, floats);
  const int64_t outputs = encoding.output_width();
  if (recipe.layers == 0) {
    layers.push_back(linear_layer(width, outputs));
    // A loss that compares rows has no gradient where all the outputs are equal.
    for (const auto& [name, tensor] : layers.back()->parameters) tensor.mul_(0.1);
    return sequence(layers);
  }
  layers.push_back(layer("memberscale", {{"members", recipe.members}, {"in", width}}));
  for (int64_t i = 0; i < recipe.layers; ++i) {
    layers.push_back(linear_layer(std::exchange(width, recipe.width), recipe.width));
    layers.push_back(layer("reludrop", {{"p", recipe.dropout}}));
  }
  layers.push_back(
      layer("memberlinear", {{"members", recipe.members}, {"in", width}, {"out", outputs}}));
  return holding(layer("ensemble", {{"stacked", true}, {"outputs", averaged_outputs(encoding)}}),
                 {sequence(layers)});
}

optim::OptimizerPointer optimizer_for(const nn::ModulePointer& network, const Recipe& recipe) {
  Tensors shared, details;
  for (const nn::Node& node : network->nodes()) {
    for (const auto& [name, tensor] : node.module->parameters) {
      (name == "rises" || node.module->kind().has(nn::Trait::takes_indices) ? details : shared)
          .push_back(tensor);
    }
  }
  const optim::Rule& rule = find_named(optim::all_rules(), "optimizer", "adamw");
  auto optimizer = std::make_shared<optim::Optimizer>(rule);
  optimizer->sources.add(network);
  const auto add_group = [&](const Tensors& parameters, double decay) {
    const args::NamedValues options{{"lr", recipe.lr}, {"decay", decay}, {"beta2", 0.99}};
    optimizer->edit_group(optimizer->groups.size(), args::options_from(rule.signature, options),
                          parameters);
  };
  add_group(shared, recipe.decay);
  if (!details.empty()) add_group(details, recipe.detail_decay);
  return optimizer;
}

nn::ModulePointer blend_of(const Modules& networks, const data::Encoding& encoding) {
  if (networks.size() == 1) return networks.front();
  const nn::Kind& kind = find_named(nn::module_kinds(), "module", "ensemble");
  // The ensemble is not initialised, since that would draw its children's weights again.
  return holding(
      nn::Module::create(
          kind, args::options_from(kind.signature, {{"outputs", averaged_outputs(encoding)}})),
      networks);
}

}  // namespace kiln::train
