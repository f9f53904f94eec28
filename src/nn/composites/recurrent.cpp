#include <ATen/autocast_mode.h>

#include <set>

#include "nn/composites/catalog.h"
#include "nn/composites/parts.h"
#include "nn/layers/common.h"
#include "nn/layers/linear.h"
#include "tensor/dtype.h"
#include "tensor/linked.h"
#include "tensor/memory.h"

namespace kiln::nn {
namespace {

// The value is the number of gates.
enum class Cell : int64_t { plain = 1, gru = 3, lstm = 4 };

// cuDNN reads all the weights from one block, and otherwise copies them into one at each call.
bool needs_packing(const Module& module) {
  const Tensor& first = module.parameters[0];
  if (!first.defined() || !first.is_cuda() || !at::cudnn_is_acceptable(first)) return false;
  std::set<const void*> places;
  bool is_packed = true;
  for (const auto& [name, weight] : module.parameters) {
    if (!weight.defined() || weight.is_sparse() || weight.device() != first.device()) return false;
    // Tied weights must stay tied.
    if (!places.insert(weight.const_data_ptr()).second) return false;
    is_packed = is_packed && weight.is_alias_of(first);
  }
  return !is_packed && at::_use_cudnn_rnn_flatten_weight();
}

// Under autocast, the layer before may have given a narrower type than the weights have.
Tensor operand_for(const Module& module, const Tensor& given) {
  const Tensor x = tensor::unlinked(given);
  const bool may_be_narrow = x.defined() && at::autocast::is_autocast_enabled(x.device().type());
  return may_be_narrow ? in_precision_of(module.parameters[0], x) : x;
}

// libtorch gives a float LSTM to oneDNN, and only then does autocast narrow it, perhaps to a type
// that oneDNN lacks on this processor. An operand that is already narrow takes libtorch's own
// kernel.
Tensor lstm_operand(const Tensor& operand) {
  if (!operand.is_cpu() || operand.scalar_type() != at::kFloat ||
      !at::autocast::is_autocast_enabled(at::kCPU)) {
    return operand;
  }
  const at::ScalarType narrow = at::autocast::get_autocast_dtype(at::kCPU);
  const char* name = narrow == at::kHalf ? "mkldnn::_is_mkldnn_fp16_supported"
                                         : "mkldnn::_is_mkldnn_bf16_supported";
  const auto is_supported = c10::Dispatcher::singleton().findSchema({name, ""});
  return is_supported && !is_supported->typed<bool()>().call() ? operand.to(narrow) : operand;
}

template <Cell cell>
struct Recurrent {
  static constexpr size_t states = cell == Cell::lstm ? 2 : 1;
  static constexpr InputCount inputs{1, 1 + states};
  int64_t in = 10;
  int64_t hidden = 20;
  int64_t layers = 1;
  std::string fn = "tanh";
  bool bias = true;
  bool batchfirst = false;
  double dropout = 0;
  bool bi = false;

  InferredSizes inferred_sizes() { return {{.size = &in, .input_dim = -1, .weight_dim = 1}}; }
  int64_t directions() const { return bi ? 2 : 1; }

  // Visits the name and size of each parameter, in the order that ATen takes them.
  template <class Visit>
  void each_parameter(Visit visit) const {
    const int64_t gates = static_cast<int64_t>(cell) * hidden;
    for (int64_t layer = 0; layer < layers; ++layer) {
      for (int64_t direction = 0; direction < directions(); ++direction) {
        const std::string end = "_l" + std::to_string(layer) + (direction == 1 ? "_reverse" : "");
        visit("weight_ih" + end, at::IntArrayRef{gates, layer == 0 ? in : hidden * directions()});
        visit("weight_hh" + end, at::IntArrayRef{gates, hidden});
        if (!bias) continue;
        visit("bias_ih" + end, at::IntArrayRef(gates));
        visit("bias_hh" + end, at::IntArrayRef(gates));
      }
    }
  }

  void build(Module& module) const {
    each_parameter([&](auto name, auto sizes) { module.add_parameter(std::move(name), sizes); });
  }

  void initialize(Module& module) const {
    const double bound = 1 / std::sqrt(static_cast<double>(hidden));
    for (const auto& [name, tensor] : module.parameters) tensor.uniform_(-bound, bound);
  }

  // The fused kernels trust the sizes and types of their operands.
  static void check_operand(const std::string& name, const Tensor& operand, at::IntArrayRef sizes,
                            const Tensor& x) {
    if (!operand.defined()) fail(name, " is undefined");
    if (operand.sizes() == sizes && operand.dtype() == x.dtype() && !operand.is_sparse()) return;
    fail(name, " must be a dense ", tensor::shape_text(sizes), " of ",
         tensor::dtype_of(x.scalar_type()).name, ", got ", tensor::shape_text(operand.sizes()),
         " of ", tensor::dtype_of(operand.scalar_type()).name);
  }

  Tensors first_state(const Module& module, const Tensors& given, const Tensor& x) const {
    std::vector<int64_t> sizes{layers * directions(), hidden};
    if (x.dim() == 3) sizes.insert(sizes.begin() + 1, x.size(batchfirst ? 0 : 1));
    const bool is_given = optional_input(given, 1).defined() || optional_input(given, 2).defined();
    Tensors state;
    state.reserve(states);
    for (size_t i = 0; i < states; ++i) {
      const Tensor part =
          is_given ? operand_for(module, optional_input(given, i + 1)) : x.new_zeros(sizes);
      check_operand(i == 0 ? "the hidden state" : "the cell state", part, sizes, x);
      state.push_back(x.dim() == 3 ? part : part.unsqueeze(1));
    }
    return state;
  }

  // As flatten_parameters in PyTorch: each weight becomes a view of one block, and is still the
  // tensor that an optimizer holds.
  void pack(const Tensors& weights) const {
    // cuDNN's numbers for the cells.
    const int64_t mode = cell == Cell::lstm ? 2 : cell == Cell::gru ? 3 : fn == "tanh" ? 1 : 0;
    const at::NoGradGuard no_grad;
    const at::DeviceGuard on_device(weights[0].device());
    at::_cudnn_rnn_flatten_weight(weights, bias ? 4 : 2, in, mode, hidden, /*proj_size=*/0, layers,
                                  batchfirst, bi);
  }

  Tensors run(const Tensor& x, const Tensors& state, const Tensors& weights, bool training) const {
    const auto listed = [](const auto&... results) { return Tensors{results...}; };
    const auto with = [&](const auto& kernel, const Tensor& input, const auto& first) {
      return std::apply(
          listed, kernel(input, first, weights, bias, layers, dropout, training, bi, batchfirst));
    };
    if constexpr (cell == Cell::lstm) {
      return with(at::_ops::lstm_input::call, lstm_operand(x),
                  Tensors{lstm_operand(state[0]), lstm_operand(state[1])});
    } else if constexpr (cell == Cell::gru) {
      return with(at::_ops::gru_input::call, x, state[0]);
    } else {
      return with(fn == "tanh" ? at::_ops::rnn_tanh_input::call : at::_ops::rnn_relu_input::call, x,
                  state[0]);
    }
  }

  Tensors forward(Module& module, const Tensors& given) const {
    const Tensor x = operand_for(module, given[0]);
    check_floating(module, x);
    if (x.dim() < 2 || x.dim() > 3 || x.size(-1) != in || x.numel() == 0 || x.is_sparse()) {
      fail(module.kind().name, " needs a dense ", batchfirst ? "batch x length" : "length x batch",
           " x ", in, ", got ", tensor::shape_text(x.sizes()));
    }
    check_fits_in_memory(static_cast<double>(x.nbytes()) / in * hidden * static_cast<int64_t>(cell),
                         "the output");
    Tensors weights;
    each_parameter([&](const std::string& name, at::IntArrayRef sizes) {
      check_operand(name, weights.emplace_back(module.parameters[weights.size()]), sizes, x);
    });
    if (needs_packing(module)) pack(weights);
    const Tensors state = first_state(module, given, x);
    if (x.dim() == 3) return run(x, state, weights, module.training());
    const int64_t batch = batchfirst ? 0 : 1;
    Tensors results = run(x.unsqueeze(batch), state, weights, module.training());
    for (size_t i = 0; i < results.size(); ++i) results[i] = results[i].squeeze(i == 0 ? batch : 1);
    return results;
  }
};

template <Cell cell>
Kind recurrent_kind(const char* name, const char* pytorch) {
  using Layer = Recurrent<cell>;
  std::vector<args::Field> fields{
      inferable(required_width("in", &Layer::in, "input features")),
      required_width("hidden", &Layer::hidden, "features of the state"),
      option("layers", &Layer::layers, "stacked layers").at_least(1).at_most(most_layers),
      option("bias", &Layer::bias, "learn offsets"),
      option("batchfirst", &Layer::batchfirst, "the batch comes before the sequence"),
      dropout_option(&Layer::dropout, "probability of zeroing between layers"),
      option("bi", &Layer::bi, "also run backwards")};
  if constexpr (cell == Cell::plain) {
    fields.insert(fields.begin() + 3,
                  option("fn", &Layer::fn, "the activation").one_of({"tanh", "relu"}));
  }
  Kind kind = declare<Layer>(name, pytorch, std::move(fields));
  kind.changes_itself = needs_packing;
  return std::move(kind).with(Trait::recurrent).gives(cell == Cell::lstm ? "nested" : "tuple");
}

}  // namespace

void add_recurrents(Kinds& kinds) {
  kinds.push_back(recurrent_kind<Cell::plain>("rnn", "torch.nn.RNN"));
  kinds.push_back(recurrent_kind<Cell::gru>("gru", "torch.nn.GRU"));
  kinds.push_back(recurrent_kind<Cell::lstm>("lstm", "torch.nn.LSTM").with(Trait::has_cell_state));
}

}  // namespace kiln::nn
