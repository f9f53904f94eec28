// Self-attention without a mask, and the transformer's encoder.
#include "plan/lower/lowering.h"

namespace kiln::plan {
namespace {

// `projected` has the queries, keys and values of each step side by side.
Value attended(Lowering& plan, const Value& projected, int64_t heads) {
  const int64_t time_dim = 1 - projected.batch_dim;
  const Value x = plan.arranged(plan.whole(projected), {time_dim, 2});
  Value y = x;
  y.sizes[2] /= 3;
  y = plan.fresh(y);
  const auto steps = static_cast<int>(x.sizes[time_dim]);
  const auto width = static_cast<int>(y.sizes[2]);
  const auto head = static_cast<int>(width / heads);
  const Product score(
      {.m = steps, .n = steps, .k = head, .lda = steps, .ldb = 3 * width, .ldc = steps});
  const Product mix(
      {.m = head, .n = steps, .k = steps, .lda = 3 * width, .ldb = steps, .ldc = width});
  std::vector<int32_t> transposed;  // the keys, with the steps innermost
  for (int feature = 0; feature < width; ++feature) {
    for (int step = 0; step < steps; ++step) transposed.push_back((3 * step + 1) * width + feature);
  }
  plan.need_scratch(int64_t{steps} * (width + steps));
  plan.emit("attend", {x}, y,
            [=, from = x.buffer, to = y.buffer, count = y.count()](const Frame& frame) {
              float* keys = frame.scratch;
              float* scores = keys + count;
              for (int64_t i = 0; i < frame.batch; ++i) {
                const float* all = frame.at(from) + 3 * i * count;
                kernels().gather_rows(all, 1, transposed.data(), count, 1, keys);
                for (int64_t first = 0; first < width; first += head) {
                  score(keys + first * steps, all + first, scores);
                  kernels().softmax(scores, steps, steps, 1 / std::sqrt(static_cast<float>(head)),
                                    false, scores);
                  mix(all + 2 * int64_t{width} + first, scores, frame.at(to) + i * count + first);
                }
              }
            });
  if (uses_libxsmm()) plan.report().engine = "libxsmm";
  return y;
}

// The scores of one head are held whole, which a long sequence makes too costly.
bool is_short_sequence(const Layer& layer, int64_t batch_dim) {
  const Value& x = layer.x;
  return layer.inputs.size() == 1 && x.rank() == 3 && x.batch_dim == batch_dim &&
         x.sizes[1 - batch_dim] <= 1024;
}

Lowered lower_self_attention(const Layer& layer) {
  if (!is_short_sequence(layer, 0)) return {};
  Lowering& plan = layer.plan;
  const size_t first = layer.options.flag("norm") ? 1 : 0;
  const Value x = first == 1 ? plan.lower_child(layer.module, 0, {layer.x}) : layer.x;
  const Value mixed =
      attended(plan, plan.lower_child(layer.module, first, {x}), layer.options.integer("heads"));
  return plan.lower_child(layer.module, first + 2, {mixed});
}

Lowered lower_encoder_layer(const Layer& layer) {
  const int64_t batch_dim = layer.options.flag("batchfirst") ? 0 : 1;
  const auto x = is_short_sequence(layer, batch_dim) ? along(layer, {2}) : std::nullopt;
  if (!x) return {};
  Lowering& plan = layer.plan;
  nn::Module& module = layer.module;
  const auto through = [&](const char* name, const Value& input) {
    const auto& children = module.children();
    return plan.lower_child(
        module, std::ranges::find(children, name, &nn::Child::name) - children.begin(), {input});
  };
  const bool norm_first = layer.options.flag("normfirst");
  const auto before = [&](const char* norm, const Value& input) {
    return norm_first ? through(norm, input) : input;
  };
  const auto after = [&](const char* norm, const Value& sum) {
    return norm_first ? sum : through(norm, sum);
  };
  nn::Module& attention = module.child(0);
  plan.hold(*x);
  const Value projected =
      plan.dense("project", before("norm1", *x), attention.parameters.at("in_proj_weight"),
                 attention.parameters.at("in_proj_bias"));
  const Value skipped = plan.whole(*x);
  const Value mixed = attended(plan, projected, layer.options.integer("heads"));
  const NamedTensors& out = attention.child(0).parameters;
  const Value middle =
      after("norm1", plan.sum(plan.dense("linear", mixed, out[0], out[1]), skipped));
  plan.hold(middle);
  const std::string function = layer.options.symbol("fn");
  const Value wide = plan.activated(function, through("linear1", before("norm2", middle)),
                                    {function == "relu" ? Activation::relu : Activation::gelu});
  return after("norm2", plan.sum(through("linear2", wide), middle));
}

Lowered lower_encoder(const Layer& layer) {
  if (layer.inputs.size() > 1) return {};
  Lowering& plan = layer.plan;
  nn::Module& layers = layer.module.child(0);
  const std::string outer = std::exchange(plan.path, nn::dotted(plan.path, "layers"));
  Value x = layer.x;
  for (size_t i = 0; i < layers.children().size(); ++i) x = plan.lower_child(layers, i, {x});
  plan.path = outer;
  return layer.module.children().size() > 1 ? plan.lower_child(layer.module, 1, {x}) : x;
}

}  // namespace

void add_attention_rules(Rules& rules) {
  rules["selfattention"] = lower_self_attention;
  rules["encoderlayer"] = lower_encoder_layer;
  rules["encoder"] = lower_encoder;
}

}  // namespace kiln::plan
