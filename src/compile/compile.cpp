#include "compile/compile.h"

#include "compile/front_end.h"
#include "compile/lowering.h"
#include "compile/passes.h"
#include "compile/streaming.h"
#include "runtime/engine.h"
#include "tensor/graph.h"
#include "tensor/memory.h"
#include "tensor/options.h"
#include "tensor/random_state.h"

namespace kiln::compile {
namespace {

runtime::Precision precision_named(std::string_view name) {
  if (name == "float") return runtime::Precision::float32;
  return name == "bfloat16" ? runtime::Precision::bfloat16 : runtime::Precision::int8;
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

// A result that has a value for each step, in a window that leaves it one, has no dimension of
// time.
void drop_lone_steps(nn::Module& module, Interface& interface, const Settings& settings) {
  const auto has_one = [](const Port& output) { return std::ranges::count(output.size, 1) > 0; };
  if (std::ranges::none_of(interface.outputs, has_one)) return;
  const int64_t longer = interface.window + 1;
  graph::Trace trace;
  try {
    trace = traced(module, interface, longer, settings.trace);
  } catch (const std::exception&) {
    return;  // it takes no other window, so no dimension of its result is time
  }
  const std::vector<bool> are_streamed =
      settings.carry ? std::vector(interface.outputs.size(), true) : stream(trace.graph, {longer});
  for (size_t i = 0; i < interface.outputs.size(); ++i) {
    std::vector<int64_t>& size = interface.outputs[i].size;
    const auto grown = std::ranges::mismatch(size, trace.output_sizes[i] | std::views::drop(1)).in1;
    if (are_streamed[i] && grown != size.end() && *grown == 1) size.erase(grown);
  }
}

}  // namespace

Compiled compile(nn::Module& module, const data::Encoding* encoding, const Settings& settings) {
  Interface interface = interface_of(module, encoding, settings);
  const std::optional<at::Device> device = graph_device(settings);
  const nn::ModulePointer snapshot = snapshot_of(module);
  const nn::ForcedMode mode(false, false);
  try_module(*snapshot, encoding, interface);

  const tensor::KeptRandomState kept;
  Graph graph;
  Streaming streaming{interface.window};
  if (device) {
    graph = whole_in_aten(snapshot, interface, device);
  } else if (settings.carry) {
    std::tie(graph, streaming.steps) = graph_of_history(*snapshot, interface, settings.trace);
    streaming.carries_with_window = interface.window;
  } else {
    graph = graph_of_window(snapshot, interface, settings.trace);
  }
  for (size_t i = 0; i < interface.inputs.size(); ++i) {
    graph.nodes[i].operation = graph::Input{interface.inputs[i].has_zeros};
  }

  std::vector<double> centres;
  if (encoding) centres = take_input_centres(graph, interface.inputs[0].size[0]);
  // Nodes are merged afterwards, since one may stream where the two together would not.
  if (streaming.steps > 1) stream(graph, streaming);
  fold_into_linear(graph);
  follow_memory_order(graph);
  merge_elementwise(graph);
  find_batch_takers(graph);

  for (size_t i = 0; i < interface.outputs.size(); ++i) {
    if (std::ssize(graph.outputs[i]) != c10::multiply_integers(interface.outputs[i].size)) {
      fail("carry needs a result for the last step, or one for each step");
    }
  }
  if (!encoding && !device && interface.window > 0) drop_lone_steps(*snapshot, interface, settings);
  Lowered lowered = lower(graph, precision_named(settings.weights));
  runtime::Executable executable(std::move(lowered.program), lowered.externals);
  tensor::check_fits_in_memory(
      4.0 * (executable.buffer_floats() + executable.scratch_floats() + executable.state_floats()),
      "the plan's buffers");
  if (!runtime::is_built_with_libxsmm() && !device) {
    TORCH_WARN("this Kiln was built without libxsmm, so batches and sequences are slower");
  }
  return {std::move(interface), std::move(executable), std::move(centres), lowered.runs_alone};
}

Graph exportable_graph(nn::Module& module, const data::Encoding& encoding) {
  Interface interface = interface_of(module, &encoding, {});
  const nn::ModulePointer snapshot = snapshot_of(module);
  const nn::ForcedMode mode(false, false);
  const tensor::KeptRandomState kept;
  try_module(*snapshot, &encoding, interface);
  Graph graph = graph_of_window(snapshot, interface, /*callbacks=*/true);
  fold_into_linear(graph);
  follow_memory_order(graph);
  return graph;
}

}  // namespace kiln::compile
