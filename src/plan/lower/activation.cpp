#include "plan/lower/lowering.h"

namespace kiln::plan {
namespace {

using Options = args::OptionValues;

float real(const Options& options, const char* name) {
  return static_cast<float>(options.number(name));
}

template <Activation::Function function>
Activation without_options(const Options&) {
  return {function};
}

struct NamedActivation {
  const char* name;
  Activation (*from)(const Options&);
};

constexpr NamedActivation activation_table[] = {
    {"relu", without_options<Activation::relu>},
    {"gelu", without_options<Activation::gelu>},
    {"silu", without_options<Activation::silu>},
    {"mish", without_options<Activation::mish>},
    {"sigmoid", without_options<Activation::sigmoid>},
    {"tanh", without_options<Activation::tanh>},
    {"softsign", without_options<Activation::softsign>},
    {"logsigmoid", without_options<Activation::logsigmoid>},
    {"tanhshrink", without_options<Activation::tanhshrink>},
    {"relu6", [](const Options&) { return Activation{Activation::clamp, 0, 6}; }},
    {"selu",
     [](const Options&) { return Activation{Activation::elu, 1.75809934F, 1, 1.05070099F}; }},
    {"elu", [](const Options& o) { return Activation{Activation::elu, real(o, "alpha"), 1, 1}; }},
    {"celu",
     [](const Options& o) {
       return Activation{Activation::elu, real(o, "alpha"), 1 / real(o, "alpha"), 1};
     }},
    {"hardtanh",
     [](const Options& o) {
       return Activation{Activation::clamp, real(o, "min"), real(o, "max")};
     }},
    {"leakyrelu", [](const Options& o) { return Activation{Activation::leaky, real(o, "slope")}; }},
    {"rrelu",
     [](const Options& o) {
       return Activation{Activation::leaky, (real(o, "lower") + real(o, "upper")) / 2};
     }},
    {"softplus",
     [](const Options& o) {
       return Activation{Activation::softplus, real(o, "beta"), real(o, "threshold")};
     }},
    {"hardshrink",
     [](const Options& o) { return Activation{Activation::hardshrink, real(o, "lambda")}; }},
    {"softshrink",
     [](const Options& o) { return Activation{Activation::softshrink, real(o, "lambda")}; }},
    {"threshold",
     [](const Options& o) {
       return Activation{Activation::threshold, real(o, "threshold"), real(o, "value")};
     }},
};

Lowered lower_prelu(const Layer& layer) {
  const Tensor slopes = frozen(layer.module.parameters[0]);
  if (slopes.numel() == 1)
    return layer.plan.activated("prelu", layer.x, {Activation::leaky, slopes.item<float>()});
  const auto x = along(layer, {1});
  if (!x) return {};
  return layer.plan.scaled("prelu", *x, slopes, Tensor());
}

Lowered lower_softmax(const Layer& layer) {
  const std::string& name = layer.module.kind().name;
  const int64_t dimension = layer.x.dim(name == "softmax2d" ? -3 : layer.options.integer("dim"));
  const auto x = along(layer, {dimension});
  if (!x) return {};
  const Value y = layer.plan.fresh(*x);
  const int64_t width = x->sizes[dimension];
  return layer.plan.emit(
      name, {*x}, y,
      [width, from = x->buffer, to = y.buffer, rows = x->count() / width,
       factor = name == "softmin" ? -1.F : 1.F, as_log = name == "logsoftmax"](const Frame& frame) {
        kernels().softmax(frame.at(from), rows * frame.batch, width, factor, as_log, frame.at(to));
      });
}

Lowered lower_glu(const Layer& layer) {
  const int64_t dimension = layer.x.dim(layer.options.integer("dim"));
  const auto x = along(layer, {dimension});
  if (!x) return {};
  Value y = *x;
  const int64_t width = y.sizes[dimension] /= 2;
  y = layer.plan.fresh(y);
  return layer.plan.emit(
      "glu", {*x}, y,
      [width, from = x->buffer, to = y.buffer, count = y.count()](const Frame& frame) {
        for (int64_t at = 0; at < count * frame.batch; at += width) {
          const float* pair = frame.at(from) + 2 * at;
          kernels().activate({Activation::sigmoid}, pair + width, width, frame.at(to) + at);
          kernels().multiply(pair, frame.at(to) + at, width, frame.at(to) + at);
        }
      });
}

}  // namespace

Value Lowering::activated(std::string_view operation, const Value& x, Activation activation) {
  Value y = x;
  if (Linear* linear = open_linear(x)) {
    linear->activation = activation;
    note_fused(operation);
  } else {
    y = fresh(x);
    emit(std::string(operation), {x}, y,
         [activation, from = x.buffer, to = y.buffer, count = x.count()](const Frame& frame) {
           kernels().activate(activation, frame.at(from), count * frame.batch, frame.at(to));
         });
  }
  y.has_zeros = operation == "relu" || operation == "relu6";
  return y;
}

void add_activation_rules(Rules& rules) {
  for (const NamedActivation& entry : activation_table) {
    rules[entry.name] = [&entry](const Layer& layer) {
      return layer.plan.activated(entry.name, layer.x, entry.from(layer.options));
    };
  }
  for (const char* name : {"softmax", "softmin", "logsoftmax", "softmax2d"})
    rules[name] = lower_softmax;
  rules["prelu"] = lower_prelu;
  rules["glu"] = lower_glu;
}

}  // namespace kiln::plan
