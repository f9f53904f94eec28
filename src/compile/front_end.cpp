#include "compile/front_end.h"

#include "compile/device.h"
#include "compile/passes.h"
#include "graph/evaluation.h"
#include "nn/bidirectional.h"
#include "nn/independence.h"
#include "nn/kind.h"
#include "nn/size_inference.h"

namespace kiln::compile {
namespace {

// A trace misses any work that bypasses the dispatcher, so the graph is checked on fresh values.
void check_against_module(const Graph& graph, nn::Module& module, const Interface& interface,
                          int64_t window) {
  Tensors inputs = sample_inputs(interface.inputs, 1, window, /*seed=*/1);
  for (const Tensor& input : inputs) {
    if (!input.is_floating_point()) input.view(-1).slice(0, input.numel() / 2).zero_();
  }
  Tensors outputs;
  try {
    outputs = graph::evaluate(graph, inputs);
  } catch (const std::exception&) {
    throw graph::Unsupported("does other work for other values");
  }
  const Tensors expected = module.forward(inputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tensor right = expected.at(i).to(at::kDouble).flatten();
    const double scale = right.nan_to_num(0, 0, 0).abs().max().item<double>();
    if (right.numel() == outputs[i].numel() &&
        at::allclose(outputs[i], right, 0, 1e-4 + 1e-2 * scale, /*equal_nan=*/true)) {
      continue;
    }
    throw graph::Unsupported("does other work for other values");
  }
}

}  // namespace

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

void try_module(nn::Module& module, const data::Encoding* encoding, Interface& interface) {
  const auto results_for = [&](int64_t rows) {
    Tensors results = module.forward(sample_inputs(interface.inputs, rows, interface.window));
    results.resize(interface.outputs.size());
    return results;
  };
  const Tensors two = results_for(2);
  const Tensors three = results_for(3);
  for (size_t i = 0; i < two.size(); ++i) {
    const auto has_rows = [](const Tensor& result, int64_t rows) {
      return result.defined() && !result.is_sparse() && result.dim() > 0 && result.size(0) == rows;
    };
    // An imported classifier may give its labels too.
    Port& output = interface.outputs[i];
    if (!has_rows(two[i], 2) || !has_rows(three[i], 3) || two[i].is_complex() ||
        two[i].sizes().slice(1) != three[i].sizes().slice(1) ||
        (output.name.empty() && !two[i].is_floating_point())) {
      fail("the network must give floats, with a row for each input");
    }
    output.size = two[i].sizes().slice(1).vec();
    output.is_index = at::isIntegralType(two[i].scalar_type(), false);
    if (two[i].numel() == 0) fail("the network must give one or more values for each input");
  }
  nn::check_rows_independent(module, sample_inputs(interface.inputs, 3, interface.window));
  const int64_t outputs = c10::multiply_integers(interface.outputs[0].size);
  if (encoding && outputs != encoding->output_width()) {
    fail("the targets need ", counted(encoding->output_width(), "output"),
         " a row, and the network gives ", outputs);
  }
  nn::warn_of_unfinished_directions(module);
}

Graph whole_in_aten(const nn::ModulePointer& module, const Interface& interface,
                    std::optional<at::Device> device) {
  graph::Builder builder;
  graph::External external{.takes_batches = true,
                           .runs_alone = module->calls_q() || module->writes_when_evaluated(),
                           .engine = device ? "graph" : "aten"};
  Tensors operands;
  for (const Tensor& input : sample_inputs(interface.inputs, 1, interface.window)) {
    external.operands.push_back({input.sizes().vec(), input.scalar_type()});
    operands.push_back(
        builder.add(graph::Input(), {}, input.sizes().vec(), !input.is_floating_point()).addresses);
  }
  if (device && interface.outputs.size() > 1) fail("a plan with a device has only one output");
  const auto there = device ? std::make_shared<DeviceNetwork>(*module, *device) : nullptr;
  builder.label = module->kind().name;
  for (size_t i = 0; const Port& output : interface.outputs) {
    external.function = [module, there, which = i++](const Tensors& given) {
      return there ? (*there)(given) : module->forward(given).at(which);
    };
    graph::Sizes sizes = output.size;
    sizes.insert(sizes.begin(), 1);
    const Tensor addresses = builder.add(external, operands, sizes, output.is_index).addresses;
    builder.graph.outputs.push_back(builder.operand(addresses));
  }
  return std::move(builder.graph);
}

graph::Trace traced(nn::Module& module, const Interface& interface, int64_t window,
                    bool callbacks) {
  graph::Trace trace = graph::trace(module, sample_inputs(interface.inputs, 1, window),
                                    interface.outputs.size(), callbacks);
  drop_unused(trace.graph);
  check_against_module(trace.graph, module, interface, window);
  return trace;
}

// Only a window much longer than the user's shows what each layer would do with a whole history.
std::pair<Graph, int64_t> graph_of_history(nn::Module& module, const Interface& interface,
                                           bool callbacks) {
  try {
    const int64_t padding = traced(module, interface, interface.window, callbacks).padding;
    const int64_t steps = 2 * interface.window + padding + 8;
    return {traced(module, interface, steps, callbacks).graph, steps};
  } catch (const graph::Unsupported& reason) {
    fail("carry needs a network that the plan lowers, and this one ", reason.what());
  } catch (const std::exception& error) {
    const auto* own = dynamic_cast<const Error*>(&error);
    fail("carry needs an lstm, a gru or an rnn in a network that takes any number of steps",
         own ? text(": ", own->what()) : "");
  }
}

Graph graph_of_window(const nn::ModulePointer& module, const Interface& interface, bool callbacks) {
  const bool must_trace = callbacks && module->calls_q();
  try {
    Graph graph = traced(*module, interface, interface.window, callbacks).graph;
    for (size_t i = 0; i < graph.outputs.size(); ++i) {
      if (std::ssize(graph.outputs[i]) == c10::multiply_integers(interface.outputs[i].size))
        continue;
      throw graph::Unsupported("gives another size for one input than for several");
    }
    return graph;
  } catch (const graph::Unsupported& reason) {
    if (must_trace) fail("the network cannot be traced, since it ", reason.what());
  } catch (const std::exception&) {
    // The module takes a larger batch but not a batch of one, as when it squeezes the batch away.
    if (must_trace) throw;
  }
  return whole_in_aten(module, interface, std::nullopt);
}

}  // namespace kiln::compile
