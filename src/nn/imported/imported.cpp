#include "nn/imported/imported.h"

#include "args/nested.h"
#include "args/text.h"
#include "nn/imported/inputs.h"
#include "nn/imported/interpreter.h"
#include "tensor/memory.h"

namespace kiln::nn::imported {
namespace {

// What help shows as an example: a program that returns its input.
std::string identity_program() {
  const Terminal x{.port = {"x", at::kFloat, {}}, .has_rank = false, .value = 0};
  return program_text({.dialect = "aten", .inputs = {x}, .outputs = {x}});
}

struct Imported {
  static constexpr InputCount inputs{1, max_ports};
  args::Text program{identity_program()};
  std::shared_ptr<const Interpreter> interpreter;

  void finish() { interpreter = std::make_shared<Interpreter>(parse_program(program.chars)); }

  void build(Module& module) const {
    for (const auto& [port, is_parameter, value] : interpreter->program().weights) {
      tensor::check_dense_fits(port.sizes, port.type);
      (is_parameter ? module.parameters : module.buffers)
          .add(port.name, at::empty(port.sizes, port.type).set_requires_grad(is_parameter));
    }
  }

  void initialize(Module&) const {
    if (interpreter->program().weights.empty()) return;
    fail("an imported module cannot draw new weights: load its file, or give its whole state");
  }

  size_t most_inputs(const Module&) const { return interpreter->program().inputs.size(); }

  // The module's tensors, in the program's order.
  Tensors weights_of(const Module& module) const {
    Tensors weights;
    weights.reserve(interpreter->program().weights.size());
    size_t parameters = 0, buffers = 0;
    for (const auto& [port, is_parameter, value] : interpreter->program().weights) {
      const Tensor& own =
          is_parameter ? module.parameters[parameters++] : module.buffers[buffers++];
      if (!own.defined() || own.is_sparse() || own.sizes() != at::IntArrayRef(port.sizes)) {
        fail("`", port.name, " must be a dense tensor of the size that it has in the file");
      }
      weights.push_back(own);
    }
    return weights;
  }

  RunSettings settings_for(const Module& module, const Tensors& weights, const Tensor& x) const {
    RunSettings settings{.device = weights.empty() ? x.device() : weights.front().device(),
                         .training = module.training()};
    const auto first = std::ranges::find_if(weights, &Tensor::is_floating_point);
    if (first != weights.end()) {
      settings.file_precision = interpreter->program().weights[first - weights.begin()].port.type;
      settings.precision = first->scalar_type();
    }
    return settings;
  }

  Tensors forward(Module& module, const Tensors& given) const {
    const Tensors weights = weights_of(module);
    const RunSettings settings = settings_for(module, weights, given.front());
    return run_on_inputs(interpreter->program(), settings, given, [&](const Tensors& fitted) {
      return interpreter->run(settings, fitted, weights);
    });
  }
};

}  // namespace
}  // namespace kiln::nn::imported

namespace kiln::nn {

void add_imported(Kinds& kinds) {
  using imported::Imported;
  kinds.push_back(declare<Imported>("imported", "torch.export.ExportedProgram",
                                    {required("program", &Imported::program,
                                              "what load made of an ONNX or .pt2 file")})
                      .with(Trait::runs_a_program)
                      .beyond_ktorch());
}

ModulePointer imported_module(imported::Network network) {
  const std::vector<imported::Weight> declared = network.program.weights;
  const ModulePointer module = make_module(
      "imported", imported::Imported{{imported::program_text(std::move(network.program))}});
  size_t parameters = 0, buffers = 0;
  for (size_t i = 0; i < declared.size(); ++i) {
    Tensor& slot =
        declared[i].is_parameter ? module->parameters[parameters++] : module->buffers[buffers++];
    slot = std::move(network.weights[i]);
  }
  return module;
}

std::optional<Ports> ports_of(const Module& module) {
  const auto* options = std::any_cast<imported::Imported>(&module.options());
  if (!options) return std::nullopt;
  const imported::Program& program = options->interpreter->program();
  Ports ports;
  for (const imported::Terminal& input : program.inputs) ports.inputs.push_back(input.port);
  for (const imported::Terminal& output : program.outputs) ports.outputs.push_back(output.port);
  return ports;
}

}  // namespace kiln::nn
