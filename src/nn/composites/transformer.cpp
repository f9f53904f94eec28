// The transformer, its two stacks and their layers. Sequences come first, then the batch, unless
// `batchfirst` is set.
#include "args/nested.h"
#include "nn/composites/attention.h"
#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"
#include "nn/layers/dropout.h"
#include "nn/layers/layer_norm.h"
#include "nn/layers/linear.h"

namespace kiln::nn {
namespace {

constexpr double usual_norm_eps = 1e-5;

const args::Signature& part_signature(const std::string& type) {
  // This also bounds how deeply definitions can nest.
  if (type == "transformer") fail("a transformer cannot be part of another");
  return find_named(module_kinds(), "module", type).signature;
}

std::optional<args::Definition> part_of_object(const std::any& object) {
  const auto* module = std::any_cast<ModulePointer>(&object);
  if (!module) return std::nullopt;
  part_signature((*module)->kind().name);
  return args::Definition{(*module)->kind().name, (*module)->options(),
                          std::weak_ptr<Module>(*module)};
}

constexpr args::Catalog any_part{part_signature, part_of_object, nullptr};
constexpr args::Catalog norm_part{part_signature, part_of_object, "layernorm"};
template <bool decodes>
constexpr args::Catalog layer_part{part_signature, part_of_object,
                                   decodes ? "decoderlayer" : "encoderlayer"};

// A part that was given as a handle is a copy of that module, values included.
ModulePointer make_part(const args::Definition& part) {
  const auto* handle = std::any_cast<std::weak_ptr<Module>>(&part.original);
  const ModulePointer original = handle ? handle->lock() : nullptr;
  const Kind& kind = find_named(module_kinds(), "module", part.type);
  ModulePointer module = original ? original->clone() : Module::create(kind, part.options);
  // The parent's options repeat the part's, and would not follow them.
  if (!module->is_sized()) fail("the sizes of the part ", part.type, " must be given, got 0N");
  return module;
}

void initialize_part(Module& module, const args::Definition& part) {
  if (!part.original.has_value()) module.initialize();
}

// One or two attentions and then a feed-forward network, each added to its input. The sum is
// normalized or, with `normfirst`, what goes into each is.
template <bool decodes>
struct TransformerLayer {
  static constexpr size_t attentions = decodes ? 2 : 1;
  static constexpr InputCount inputs{attentions, 3 * attentions};
  int64_t in = 512;
  int64_t heads = 8;
  int64_t dim = 2048;
  double dropout = 0.1;
  std::string fn = "relu";
  bool batchfirst = false;
  bool normfirst = false;
  double eps = usual_norm_eps;

  void finish() const { check_heads_divide(heads, in); }

  void build(Module& module) const {
    const Attention attention{
        .dim = in, .heads = heads, .dropout = dropout, .batchfirst = batchfirst};
    module.add_built_in("self_attn", make_module("attention", attention));
    if (decodes) module.add_built_in("multihead_attn", make_module("attention", attention));
    module.add_built_in("linear1", make_module("linear", Linear{in, dim}));
    module.add_built_in("dropout", make_module("drop", Dropout{dropout}));
    module.add_built_in("linear2", make_module("linear", Linear{dim, in}));
    for (size_t step = 1; step <= attentions + 1; ++step) {
      module.add_built_in(text("norm", step), make_module("layernorm", LayerNorm{{in}, eps}));
    }
    for (size_t step = 1; step <= attentions + 1; ++step) {
      module.add_built_in(text("dropout", step), make_module("drop", Dropout{dropout}));
    }
  }

  // The inputs are a sequence for each attention, then their masks, then their padding masks.
  Tensor forward(Module& module, const Tensors& given) const {
    constexpr size_t norms = attentions + 3, drops = norms + attentions + 1;
    Tensor x = given[0];
    const auto input_of = [&](size_t step) {
      return normfirst ? module.child(norms + step)(x) : x;
    };
    const auto add_result = [&](size_t step, const Tensor& change) {
      x = x + module.child(drops + step)(change);
      if (!normfirst) x = module.child(norms + step)(x);
    };
    for (size_t step = 0; step < attentions; ++step) {
      Module& attention = module.child(step);
      const Tensor query = input_of(step);
      const Tensor source = step == 0 ? query : given[1];
      const Attention::Inputs operands{query, source, source,
                                       optional_input(given, attentions + step),
                                       optional_input(given, 2 * attentions + step)};
      add_result(step, attention.options<Attention>().attend(attention, operands, false)[0]);
    }
    const Tensor wide = module.child(attentions)(input_of(attentions));
    const Tensor active = module.child(attentions + 1)(fn == "relu" ? wide.relu() : at::gelu(wide));
    add_result(attentions, module.child(attentions + 2)(active));
    return x;
  }
};

template <bool decodes>
struct TransformerStack {
  using Layer = TransformerLayer<decodes>;
  static constexpr InputCount inputs = Layer::inputs;
  static constexpr bool initializes_children = true;
  args::Nested<layer_part<decodes>> layer{{layer_part<decodes>.only_type, Layer()}};
  int64_t layers = 6;
  args::Nested<norm_part> layernorm;
  // If set, these two turn on the layer's options of the same names.
  bool batchfirst = false;
  bool normfirst = false;
  std::optional<double> eps;  // sets the layer's eps

  void finish() {
    if (layer.type.empty()) fail(layer_part<decodes>.only_type, " is empty");
    auto& own = std::any_cast<Layer&>(layer.options);
    if (layer.original.has_value() &&
        ((batchfirst && !own.batchfirst) || (normfirst && !own.normfirst))) {
      fail("a layer that is given as a handle must itself be made with batchfirst or normfirst");
    }
    if (eps && *eps != own.eps && (layer.original.has_value() || own.eps != usual_norm_eps)) {
      fail("eps is ", *eps, ", and the layer was made with ", own.eps);
    }
    own.eps = eps.value_or(own.eps);
    own.batchfirst |= batchfirst;
    own.normfirst |= normfirst;
  }

  void build(Module& module) const {
    const Kind& list_kind = find_named(module_kinds(), "module", "modulelist");
    const ModulePointer list = Module::create(list_kind, list_kind.signature.example());
    list->adopt(make_part(layer));
    list->check_tree_fits(layers);
    for (int64_t i = 1; i < layers; ++i) list->adopt(make_part(layer));
    module.add_built_in("layers", list);
    if (!layernorm.type.empty()) module.add_built_in("norm", make_part(layernorm));
  }

  // As in PyTorch, every layer starts as a copy of the first.
  void initialize(Module& module) const {
    const Module& list = module.child(0);
    initialize_part(list.child(0), layer);
    const NamedTensors first = list.child(0).all_parameters();
    for (int64_t i = 1; i < layers; ++i) {
      for (const auto& [name, tensor] : list.child(i).all_parameters()) {
        tensor.copy_(first.at(name));
      }
    }
    if (!layernorm.type.empty()) initialize_part(module.child(1), layernorm);
  }

  Tensor forward(Module& module, Tensors values) const {
    const Module& list = module.child(0);
    for (size_t i = 0, count = list.children().size(); i < count; ++i) {
      values[0] = run_for_one(list.child(i), values);
    }
    return layernorm.type.empty() ? values[0] : module.child(1)(values[0]);
  }
};

struct Transformer {
  static constexpr InputCount inputs{2, 8};
  static constexpr bool initializes_children = true;
  int64_t in = 512;
  int64_t heads = 8;
  int64_t elayers = 6;
  int64_t dlayers = 6;
  int64_t dim = 2048;
  double dropout = 0.1;
  std::string fn = "relu";
  args::Nested<any_part> encoder;
  args::Nested<any_part> decoder;
  bool batchfirst = false;
  bool normfirst = false;
  double eps = usual_norm_eps;

  void finish() const {
    if (encoder.type.empty() || decoder.type.empty()) check_heads_divide(heads, in);
  }

  template <bool decodes>
  void add_stack(Module& module, const char* name, const args::Definition& custom) const {
    TransformerStack<decodes> usual{.layers = decodes ? dlayers : elayers,
                                    .layernorm{{"layernorm", LayerNorm{{in}, eps}}}};
    usual.layer.options =
        TransformerLayer<decodes>{in, heads, dim, dropout, fn, batchfirst, normfirst, eps};
    const ModulePointer stack = custom.type.empty() ? make_module(name, usual) : make_part(custom);
    check_can_run(module, *stack);
    module.add_built_in(name, stack);
  }

  void build(Module& module) const {
    add_stack<false>(module, "encoder", encoder);
    add_stack<true>(module, "decoder", decoder);
  }

  void initialize(Module& module) const {
    initialize_part(module.child(0), encoder);
    initialize_part(module.child(1), decoder);
    for (const auto& [name, tensor] : module.all_parameters()) {
      if (tensor.dim() > 1) fill_glorot(tensor);
    }
  }

  // Source and target, then masks and padding masks, each for the source, target and memory.
  Tensor forward(Module& module, const Tensors& given) const {
    const auto input = [&](size_t index) { return optional_input(given, index); };
    const Tensor memory = run_for_one(module.child(0), {given[0], input(2), input(5)});
    return run_for_one(module.child(1), {given[1], memory, input(3), input(4), input(6), input(7)});
  }
};

template <class Layer>
void add_feed_forward_options(std::vector<args::Field>& fields) {
  fields.push_back(option("dim", &Layer::dim, "features of the feed-forward network")
                       .at_least(1)
                       .at_most(largest_width));
  fields.push_back(dropout_option(&Layer::dropout, "probability of zeroing"));
  fields.push_back(option("fn", &Layer::fn, "the activation").one_of({"relu", "gelu"}));
}

template <class Layer>
Kind declare_transformer_kind(const char* name, std::string pytorch,
                              std::vector<args::Field> fields) {
  fields.push_back(batch_first_option<Layer>());
  fields.push_back(option("normfirst", &Layer::normfirst, "normalize before each block, not after")
                       .by_name_only()
                       .shown_when_set());
  fields.push_back(option("eps", &Layer::eps, "added to the variance in each layer's norms")
                       .at_least(0)
                       .by_name_only()
                       .shown_when_set());
  return declare<Layer>(name, std::move(pytorch), std::move(fields)).with(Trait::mixes_steps);
}

template <bool decodes>
void add_stack_kinds(Kinds& kinds, const char* name, const std::string& pytorch) {
  using Layer = TransformerLayer<decodes>;
  using Stack = TransformerStack<decodes>;
  const char* layer_name = layer_part<decodes>.only_type;
  std::vector<args::Field> fields{
      required_width("in", &Layer::in, "features of the input and the output"),
      required_width("heads", &Layer::heads, "attention heads")};
  add_feed_forward_options<Layer>(fields);
  kinds.push_back(
      declare_transformer_kind<Layer>(layer_name, pytorch + "Layer", std::move(fields)));
  kinds.push_back(declare_transformer_kind<Stack>(
      name, pytorch,
      {required(layer_name, &Stack::layer, "the layer to repeat").nested(),
       required("layers", &Stack::layers, "how many times").at_least(1).at_most(most_layers),
       option("layernorm", &Stack::layernorm, "a normalization to end with").nested()}));
}

}  // namespace

void add_transformers(Kinds& kinds) {
  add_stack_kinds<false>(kinds, "encoder", "torch.nn.TransformerEncoder");
  add_stack_kinds<true>(kinds, "decoder", "torch.nn.TransformerDecoder");
  using Whole = Transformer;
  std::vector<args::Field> fields{
      option("in", &Whole::in, "features of the inputs").at_least(1).at_most(largest_width),
      option("heads", &Whole::heads, "attention heads").at_least(1),
      option("elayers", &Whole::elayers, "encoder layers").at_least(1).at_most(most_layers),
      option("dlayers", &Whole::dlayers, "decoder layers").at_least(1).at_most(most_layers)};
  add_feed_forward_options<Whole>(fields);
  fields.push_back(option("encoder", &Whole::encoder, "replaces the usual encoder").nested());
  fields.push_back(option("decoder", &Whole::decoder, "replaces the usual decoder").nested());
  kinds.push_back(
      declare_transformer_kind<Whole>("transformer", "torch.nn.Transformer", std::move(fields)));
}

}  // namespace kiln::nn
