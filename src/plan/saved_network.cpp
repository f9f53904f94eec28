#include "plan/saved_network.h"

#include "plan/records.h"
#include "runtime/placement.h"
#include "runtime/validation.h"

namespace kiln::plan {
namespace {

void check_is_self_contained(const runtime::Program& program) {
  for (size_t i = 0; i < program.steps.size(); ++i) {
    if (!std::holds_alternative<runtime::ExternalStep>(program.steps[i].work)) continue;
    const runtime::StepReport& step = program.reports[i];
    const bool calls_q = step.operation == "callback";
    fail("the step `", step.operation, step.module.empty() ? "" : " of module `", step.module,
         calls_q ? " calls q" : " runs in ATen", ", and a plan's file holds only Kiln's own steps",
         calls_q ? ": compile with the option trace" : "");
  }
}

void check_ports(const std::vector<Port>& ports, const std::vector<int>& buffers,
                 const runtime::Program& program) {
  constexpr size_t most_dimensions = 64;
  bool agree = ports.size() == buffers.size();
  for (size_t i = 0; agree && i < ports.size(); ++i) {
    double count = 1;
    for (const int64_t size : ports[i].size) count *= size > 0 ? static_cast<double>(size) : 0;
    agree = ports[i].size.size() <= most_dimensions &&
            count == static_cast<double>(program.buffers[buffers[i]].count);
  }
  if (!agree) fail("the plan's inputs or outputs disagree with its steps");
}

void check_encoding(const data::Encoding& encoding, const Interface& interface,
                    const std::vector<double>& centres) {
  const std::string& nulls = encoding.roles.nulls;
  std::vector<std::pair<int64_t, bool>> inputs, expected;
  inputs.reserve(interface.inputs.size());
  for (const Port& port : interface.inputs) inputs.emplace_back(port.count(), port.is_index);
  if (const int64_t width = encoding.input_width()) expected.emplace_back(width, false);
  if (const int64_t width = encoding.index_width()) expected.emplace_back(width, true);
  if (inputs != expected || interface.outputs[0].count() != encoding.output_width() ||
      interface.window != encoding.roles.window.value_or(0) ||
      (!centres.empty() && std::ssize(centres) != encoding.input_width()) ||
      (nulls != "error" && nulls != "drop" && nulls != "mean" && nulls != "fill")) {
    fail("the plan's encoding disagrees with its steps");
  }
}

}  // namespace

void write_network(Writer& writer, const Setup& setup) {
  const Network& network = *setup.network;
  const runtime::Program program = network.executable.program();
  check_is_self_contained(program);
  runtime::check_program(program);  // so that no file is written that `load` would refuse
  writer(program, network.interface, network.encoding != nullptr);
  if (network.encoding) writer(*network.encoding, network.centres, network.gives_probabilities);
  writer(network.carries, setup.options);
}

PlanPointer read_network(Reader& reader, Intern intern) {
  auto program = reader.next<runtime::Program>();
  runtime::check_program(program);
  runtime::place_buffers(program);
  auto interface = reader.next<Interface>();
  check_ports(interface.inputs, program.inputs, program);
  check_ports(interface.outputs, program.outputs, program);
  constexpr int64_t longest_window = 1 << 20;
  if (interface.window < 0 || interface.window > longest_window) {
    fail("the plan's window is out of range");
  }

  Compiled compiled{std::move(interface), runtime::Executable(std::move(program), {})};
  if (reader.next<bool>()) {
    auto encoding = reader.next<data::Encoding>();
    reader(compiled.centres, compiled.gives_probabilities);
    encoding.roles.finish();
    encoding.check();
    check_encoding(encoding, compiled.interface, compiled.centres);
    if (compiled.gives_probabilities) encoding.check_has_probabilities();
    encoding.name_results();
    compiled.encoding = std::make_shared<data::Encoding>(std::move(encoding));
  }
  reader(compiled.carries);
  if (compiled.executable.state_floats() > 0 && !compiled.has_state()) {
    fail("the plan's steps keep state, and it has no window");
  }
  return std::make_shared<Plan>(std::move(compiled), reader.next<Options>(), intern);
}

}  // namespace kiln::plan
