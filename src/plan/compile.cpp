#include "plan/compile.h"

#include <ATen/CPUGeneratorImpl.h>

#include "nn/bidirectional.h"
#include "nn/independence.h"
#include "nn/inference.h"
#include "plan/lower/lowering.h"
#include "tensor/dtype.h"
#include "tensor/graph.h"
#include "tensor/memory.h"
#include "tensor/options.h"

namespace kiln::plan {
namespace {

nn::ModulePointer snapshot_of(nn::Module& module) {
  if (nn::has_unknown_sizes(module))
    fail("the network has sizes that are still 0N: run or fit it first");
  nn::ModulePointer copy = module.clone();
  for (const nn::Node& node : copy->nodes()) {
    for (NamedTensors* own : {&node.module->parameters, &node.module->buffers}) {
      for (auto& [name, tensor] : *own) {
        if (!tensor.defined()) continue;
        if (tensor.is_complex() || tensor.is_sparse())
          fail("a plan needs real, dense weights, and `", nn::dotted(node.path, name), " is not");
        tensor = tensor.detach().to(at::kCPU,
                                    tensor.is_floating_point() ? at::kFloat : tensor.scalar_type());
      }
    }
    node.module->relink();
  }
  return copy;
}

// `size` is of one row, if there is a window.
Value input_of(const Dims& size, int64_t window, bool is_index) {
  Dims sizes{1};
  if (window > 0) sizes.push_back(window);
  sizes.insert(sizes.end(), size.begin(), size.end());
  constexpr double most_inputs = 1 << 26;
  double count = 1;
  for (const int64_t each : sizes) count *= static_cast<double>(each);
  tensor::check_sizes(sizes);
  if (count > most_inputs)
    fail("an input of ", tensor::shape_text(at::IntArrayRef(sizes).slice(1)),
         " is past the limit of 67108864 values");
  Value value = value_of_size(sizes);
  value.time_dim = window > 0 ? 1 : -1;
  value.is_index = is_index;
  return value;
}

Values encoded_inputs(const data::Encoding& encoding, int64_t window) {
  Values inputs;
  if (const int64_t width = encoding.input_width()) {
    int64_t zeros = 0;
    for (const data::Field& field : encoding.features) {
      if (field.method == data::Method::onehot) zeros += field.codes() - 1;
    }
    inputs.emplace_back(input_of({width}, window, false)).has_zeros = 2 * zeros >= width;
  }
  if (const int64_t width = encoding.index_width())
    inputs.push_back(input_of({width}, window, true));
  return inputs;
}

// Whether the first module that has parameters looks its input up.
bool starts_with_embedding(nn::Module& root) {
  for (const nn::Node& node : root.nodes()) {
    if (node.module->kind().name == "embedpos") continue;  // it reads only its input's shape
    if (node.module->kind().name.starts_with("embed") || node.module->kind().name == "onehot")
      return true;
    if (!node.module->parameters.empty()) break;
  }
  return false;
}

// Runs the module, so that its own errors are the ones that the user sees.
void try_module(nn::Module& module, const Values& inputs) {
  const at::Generator generator = at::detail::createCPUGenerator(0);
  Tensors samples;
  for (const Value& input : inputs) {
    Dims sizes = input.sizes;
    sizes[0] = 3;
    samples.push_back(input.is_index ? at::zeros(sizes, at::kLong)
                                     : at::randn(sizes, generator, at::kFloat));
    if (input.is_index) samples.back()[0].fill_(1);
  }
  const nn::ForcedMode mode(false, false);
  const auto shape = Lowering::result_shape(module, inputs);
  if (!shape || shape->batch_dim != 0)
    fail("the network must give floats, with a row for each input");
  nn::check_rows_independent(module, samples);
  nn::warn_of_unfinished_directions(module);
}

Precision precision_named(std::string_view name) {
  if (name == "float") return Precision::float32;
  return name == "bfloat16" ? Precision::bfloat16 : Precision::int8;
}

// Empty for the CPU, which has kernels of its own.
std::optional<at::Device> graph_device(const Settings& settings) {
  if (!settings.device) return std::nullopt;
  const std::optional<at::Device> device = tensor::device_named(*settings.device);
  if (!device || !(device->is_cpu() || device->is_cuda())) {
    fail("device must be `cpu or a CUDA device, got `", *settings.device);
  }
  if (device->is_cpu() && !tensor::rehearses_graphs()) return std::nullopt;
  if (settings.carry || settings.weights != "float") {
    fail("carry and weights are for plans on the CPU");
  }
  return device;
}

}  // namespace

const args::Signature& settings_signature() {
  using args::option;
  static const args::Signature signature = args::describe<Settings>({
      option("size", &Settings::size,
             "the shape of one input, for a module that was not fitted to a table")
          .at_least(1),
      option("weights", &Settings::weights, "how weights are stored")
          .one_of({"float", "bfloat16", "int8"}),
      option("window", &Settings::window,
             "feed such a module one row at a time, and give it the latest so many")
          .at_least(1)
          .at_most(1 << 20),
      option("carry", &Settings::carry,
             "recurrent layers keep their state, and take one step for each row"),
      option("probabilities", &Settings::probabilities,
             "give what `probabilities` gives, and not what `predict` does"),
      option("device", &Settings::device, "a GPU on which to replay the network as a graph"),
  });
  return signature;
}

Compiled compile(nn::Module& module, const data::Encoding* encoding, const Settings& settings) {
  Compiled compiled;
  Values inputs;
  if (encoding) {
    if (settings.size || settings.window) fail("a fitted model has its own size and window");
    if (settings.carry && !encoding->roles.window)
      fail("carry needs a model that was fitted with a window");
    if (settings.probabilities) encoding->check_has_probabilities();
    compiled.window = encoding->roles.window.value_or(0);
    inputs = encoded_inputs(*encoding, compiled.window);
  } else {
    if (!settings.size)
      fail("a module that was not fitted to a table needs the option size, the shape of one input");
    if (settings.probabilities) fail("probabilities needs a model that was fitted to a table");
    compiled.size = *settings.size;
    compiled.window = settings.window.value_or(settings.carry ? 1 : 0);
    compiled.takes_indices = starts_with_embedding(module);
    inputs = {input_of(compiled.size, compiled.window, compiled.takes_indices)};
  }

  const nn::ModulePointer snapshot = snapshot_of(module);
  try_module(*snapshot, inputs);
  compiled.program = Lowering::compile(*snapshot, inputs, precision_named(settings.weights),
                                       settings.carry, graph_device(settings));
  if (encoding && compiled.program.output_count != encoding->output_width()) {
    fail("the targets need ", counted(encoding->output_width(), "output"),
         " a row, and the network gives ", compiled.program.output_count);
  }
  if (!is_built_with_libxsmm() && !graph_device(settings)) {
    TORCH_WARN("this Kiln was built without libxsmm, so batches and sequences are slower");
  }
  return compiled;
}

}  // namespace kiln::plan
