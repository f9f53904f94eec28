#include "compile/interface.h"

#include <ATen/CPUGeneratorImpl.h>

#include "nn/imported/ports.h"
#include "nn/kind.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::compile {
namespace {

std::vector<int64_t> sizes_of(const Port& port, int64_t rows, int64_t window) {
  std::vector<int64_t> sizes{rows};
  if (window > 0) sizes.push_back(window);
  sizes.insert(sizes.end(), port.size.begin(), port.size.end());
  return sizes;
}

void check_size(const Port& port, int64_t window) {
  constexpr double most_values = 1 << 26;
  const std::vector<int64_t> sizes = sizes_of(port, 1, window);
  tensor::check_sizes(sizes);
  double count = 1;
  for (const int64_t each : sizes) count *= static_cast<double>(each);
  if (count <= most_values) return;
  fail("an input of ", tensor::shape_text(at::IntArrayRef(sizes).slice(1)),
       " is past the limit of 67108864 values");
}

std::vector<Port> encoded_inputs(const data::Encoding& encoding) {
  std::vector<Port> inputs;
  if (const int64_t width = encoding.input_width()) {
    int64_t zeros = 0;
    for (const data::Field& field : encoding.features) {
      if (field.method == data::Method::onehot) zeros += field.codes() - 1;
    }
    inputs.push_back({.size = {width}, .has_zeros = 2 * zeros >= width});
  }
  if (const int64_t width = encoding.index_width()) {
    inputs.push_back({.size = {width}, .is_index = true});
  }
  return inputs;
}

// Whether the first module that has parameters is an embedding of its input.
bool starts_with_embedding(nn::Module& root) {
  for (const nn::Node& node : root.nodes()) {
    const nn::Kind& kind = node.module->kind();
    if (kind.has(nn::Trait::takes_indices)) return true;
    if (!node.module->parameters.empty() && !kind.has(nn::Trait::reads_only_shape)) break;
  }
  return false;
}

// A chain of layers that starts with a linear one, and has no other weights, takes a row of
// features.
std::optional<std::vector<int64_t>> size_for_first_layer(nn::Module& root) {
  std::optional<std::vector<int64_t>> size;
  for (const nn::Node& node : root.nodes()) {
    const nn::Module& module = *node.module;
    if (module.kind().has(nn::Trait::dense) && module.is_sized()) {
      if (!size) size = {module.parameters[0].size(-1)};
    } else if (!module.kind().has(nn::Trait::sequence) &&
               !(size && module.parameters.empty() && module.children().empty())) {
      return std::nullopt;
    }
  }
  return size;
}

// `size` serves a lone input, and each of several that the file leaves open.
Port imported_input(const nn::Port& port, bool is_alone, const Settings& settings) {
  const size_t leading = settings.window || settings.carry ? 2 : 1;  // the batch, and the window
  if (port.sizes.size() < leading) {
    fail("the input `", port.name, " must have a dimension for the batch",
         leading > 1 ? ", and one for the window" : "");
  }
  Port input{port.name,
             {port.sizes.begin() + leading, port.sizes.end()},
             at::isIntegralType(port.type, false)};
  const bool is_open = std::ranges::count(input.size, -1) > 0;
  if (is_open && !settings.size) {
    fail("the file leaves the size of `", port.name, " open, so this needs the option size");
  }
  if (settings.size && (is_open || is_alone)) input.size = *settings.size;
  return input;
}

}  // namespace

Interface interface_of(nn::Module& module, const data::Encoding* encoding,
                       const Settings& settings) {
  Interface interface{.outputs = {Port()}};
  if (encoding) {
    if (settings.size || settings.window) fail("a fitted model has its own size and window");
    if (settings.carry && !encoding->roles.window) {
      fail("carry needs a model that was fitted with a window");
    }
    if (settings.probabilities) encoding->check_has_probabilities();
    interface.window = encoding->roles.window.value_or(0);
    interface.inputs = encoded_inputs(*encoding);
  } else {
    interface.window = settings.window.value_or(settings.carry ? 1 : 0);
    if (const std::optional<nn::Ports> ports = nn::ports_of(module)) {
      for (const nn::Port& port : ports->inputs) {
        interface.inputs.push_back(imported_input(port, ports->inputs.size() == 1, settings));
      }
      if (interface.inputs.empty()) fail("the network has no input");
      interface.outputs.clear();
      for (const nn::Port& port : ports->outputs) interface.outputs.push_back({port.name});
    } else if (settings.size) {
      interface.inputs = {{.size = *settings.size, .is_index = starts_with_embedding(module)}};
    } else {
      fail("a module that was not fitted to a table needs the option size, the shape of one input");
    }
    if (settings.probabilities) fail("probabilities needs a model that was fitted to a table");
  }
  for (const Port& input : interface.inputs) check_size(input, interface.window);
  return interface;
}

Tensors sample_inputs(const std::vector<Port>& ports, int64_t rows, int64_t window, uint64_t seed) {
  const at::Generator generator = at::detail::createCPUGenerator(seed);
  Tensors samples;
  for (const Port& port : ports) {
    const std::vector<int64_t> sizes = sizes_of(port, rows, window);
    samples.push_back(port.is_index ? at::zeros(sizes, at::kLong)
                                    : at::randn(sizes, generator, at::kFloat));
    if (port.is_index) samples.back()[0].fill_(1);
  }
  return samples;
}

Tensors example_inputs(nn::Module& module, const data::Encoding* encoding,
                       std::optional<std::vector<int64_t>> size) {
  if (!encoding && !size) {
    const std::optional<nn::Ports> ports = nn::ports_of(module);
    const auto is_open = [](const nn::Port& port) {
      return port.sizes.empty() || std::ranges::count(port.sizes | std::views::drop(1), -1) > 0;
    };
    if (ports && std::ranges::any_of(ports->inputs, is_open)) return {};
    if (!ports) size = size_for_first_layer(module);
    if (!ports && !size) return {};
  }
  const Interface interface = interface_of(module, encoding, {.size = std::move(size)});
  Tensors inputs = sample_inputs(interface.inputs, 1, interface.window);
  for (const Tensor& input : inputs) {
    if (!input.is_floating_point()) input.zero_();  // 0 is a valid index of every embedding
  }
  return inputs;
}

}  // namespace kiln::compile
