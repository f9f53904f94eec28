#include "compile/compile.h"

#include <map>
#include <set>

#include "compile/carrying.h"
#include "compile/front_end.h"
#include "compile/lowering.h"
#include "compile/numbering.h"
#include "compile/passes.h"
#include "compile/splitting.h"
#include "compile/streaming.h"
#include "runtime/engine.h"
#include "tensor/cuda_graph.h"
#include "tensor/options.h"
#include "tensor/random_state.h"

namespace kiln::compile {
namespace {

runtime::Precision precision_named(std::string_view name) {
  if (name == "float") return runtime::Precision::float32;
  return name == "bfloat16" ? runtime::Precision::bfloat16 : runtime::Precision::int8;
}

runtime::Precisions precisions_of(const Settings& settings) {
  if (settings.weights != "float" && settings.arithmetic != "float" &&
      settings.weights != settings.arithmetic) {
    fail("arithmetic in ", settings.arithmetic, " keeps its weights in that type, and not in ",
         settings.weights);
  }
  return {precision_named(settings.weights), precision_named(settings.arithmetic)};
}

// Empty for the CPU, which has kernels of its own.
std::optional<at::Device> graph_device(const Settings& settings) {
  if (!settings.device) return std::nullopt;
  const std::optional<at::Device> device = tensor::device_named(*settings.device);
  if (!device || !(device->is_cpu() || device->is_cuda())) {
    fail("device must be `cpu or a CUDA device, got `", *settings.device);
  }
  if (device->is_cpu() && !tensor::rehearses_graphs()) return std::nullopt;
  if (settings.carry || settings.weights != "float" || settings.arithmetic != "float") {
    fail("carry, weights and arithmetic are for plans on the CPU");
  }
  return device;
}

// Whether each of these values, which span two time steps, is in a series with a value of the other
// step.
bool are_two_steps(const Numbering& numbering, const graph::Operand& values) {
  std::map<graph::Address, std::set<int32_t>> ages;
  for (const graph::Address each : values) {
    if (!numbering.is_computed(each)) return false;
    ages[numbering.series_of(each)].insert(numbering.age_of(each));
  }
  return std::ranges::all_of(ages, [](const auto& series) { return series.second.size() > 1; });
}

// Drops a result's time dimension if the window leaves that dimension with only one step.
void drop_lone_steps(nn::Module& module, Interface& interface, const Settings& settings) {
  const auto has_one = [](const Port& output) { return std::ranges::count(output.size, 1) > 0; };
  if (std::ranges::none_of(interface.outputs, has_one)) return;
  const int64_t longer = interface.window + 1;
  graph::Trace trace;
  try {
    trace = traced(module, interface, longer, settings.trace);
  } catch (const std::exception&) {
    return;  // the module takes no other window, so no dimension of its result is time
  }
  const Numbering numbering(trace.graph, longer);
  for (size_t i = 0; i < interface.outputs.size(); ++i) {
    std::vector<int64_t>& size = interface.outputs[i].size;
    const auto grown = std::ranges::mismatch(size, trace.output_sizes[i] | std::views::drop(1)).in1;
    if (grown == size.end() || *grown != 1) continue;
    if (settings.carry || are_two_steps(numbering, trace.graph.outputs[i])) size.erase(grown);
  }
}

int64_t state_floats_of(const Graph& graph) {
  int64_t floats = 0;
  for (const graph::Node& node : graph.nodes) {
    if (const auto* memory = node.as<graph::Remember>()) {
      floats += memory->steps * std::ssize(node.operands[0]);
    }
  }
  return floats;
}

Graph graph_of_tick(const Graph& of_window, Splitting splitting) {
  Graph graph = of_window;
  split_by_age(graph, splitting);
  stream(graph, splitting.steps);
  // Staggered layers must keep the outputs of every window that has begun, if later layers read
  // them all. That grows with the square of the window.
  constexpr int64_t most_floats = 1 << 17;
  if (!std::exchange(splitting.staggers, false) || state_floats_of(graph) <= most_floats) {
    return graph;
  }
  Graph plain = graph_of_tick(of_window, splitting);
  return std::move(2 * state_floats_of(plain) < state_floats_of(graph) ? plain : graph);
}

}  // namespace

plan::Compiled compile(nn::Module& module, const data::EncodingPointer& shared_encoding,
                       const Settings& settings) {
  const data::Encoding* encoding = shared_encoding.get();
  Interface interface = interface_of(module, encoding, settings);
  const runtime::Precisions precisions = precisions_of(settings);
  const std::optional<at::Device> device = graph_device(settings);
  const nn::ModulePointer snapshot = snapshot_of(module);
  const nn::ForcedMode mode(false, false);
  try_module(*snapshot, encoding, interface);

  const tensor::RandomStateGuard kept;
  Graph graph;
  int64_t history = 0;
  if (device) {
    graph = whole_in_aten(snapshot, interface, device);
  } else if (settings.carry) {
    std::tie(graph, history) = graph_of_history(*snapshot, interface, settings.trace);
  } else {
    graph = graph_of_window(snapshot, interface, settings.trace);
  }
  for (size_t i = 0; i < interface.inputs.size(); ++i) {
    graph.nodes[i].operation = graph::Input{interface.inputs[i].has_zeros};
  }

  std::vector<double> centres;
  if (encoding) centres = take_input_centres(graph, interface.inputs[0].size[0]);
  if (settings.carry) {
    carry(graph, history, interface.window);
  } else {
    fold_scales_into_linear(graph);
    follow_memory_order(graph);
    keep_needed_rows(graph);
    // In int8 an output has one scale for all its weights, so a layer must not be split.
    const bool splits_linear = precisions.weights != runtime::Precision::int8;
    if (interface.window > 1) graph = graph_of_tick(graph, {interface.window, splits_linear});
  }
  // Nodes are fused only now, since one node may stream where the fused pair would not.
  fold_into_linear(graph);
  follow_memory_order(graph);
  merge_elementwise(graph);
  mark_batchable_externals(graph);

  for (size_t i = 0; i < interface.outputs.size(); ++i) {
    if (std::ssize(graph.outputs[i]) != c10::multiply_integers(interface.outputs[i].size)) {
      fail("carry needs a result for the last step, or one for each step");
    }
  }
  if (!encoding && !device && interface.window > 0) drop_lone_steps(*snapshot, interface, settings);
  Lowered lowered = lower(graph, precisions);
  runtime::Executable executable(std::move(lowered.program), lowered.externals);
  if (!runtime::is_built_with_libxsmm() && !device) {
    TORCH_WARN("this Kiln was built without libxsmm, so some batches and sequences are slower");
  }
  return {.interface = std::move(interface),
          .executable = std::move(executable),
          .encoding = shared_encoding,
          .centres = std::move(centres),
          .gives_probabilities = settings.probabilities,
          .carries = settings.carry,
          .runs_alone = lowered.runs_alone};
}

Graph exportable_graph(nn::Module& module, const data::Encoding& encoding) {
  Interface interface = interface_of(module, &encoding, {});
  const nn::ModulePointer snapshot = snapshot_of(module);
  const nn::ForcedMode mode(false, false);
  const tensor::RandomStateGuard kept;
  try_module(*snapshot, &encoding, interface);
  Graph graph = graph_of_window(snapshot, interface, /*callbacks=*/true);
  fold_into_linear(graph);
  follow_memory_order(graph);
  return graph;
}

}  // namespace kiln::compile
