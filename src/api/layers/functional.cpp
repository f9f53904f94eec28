// The functional forms of modules and losses.
#include "api/layers/catalog.h"
#include "nn/layers/catalog.h"
#include "nn/losses/catalog.h"
#include "tensor/annotations.h"

namespace kiln::api {
namespace {

bool needs_options(const nn::Kind& kind) {
  return std::ranges::any_of(kind.signature.fields(), &args::Field::is_required);
}

Tensors read_functional_inputs(const nn::Kind& kind, Call& call, Reader& arguments) {
  const nn::FunctionalInputs& wanted = kind.functional_inputs;
  Tensors inputs;
  for (size_t i = 0; i < kind.inputs.most; ++i) {
    const std::string& name = wanted.names.at(i);
    if (i >= kind.inputs.least) {
      if (arguments.done()) break;
      const View next = arguments.peek(name);
      if (next.is_nothing()) arguments.next(name);
      if (next.is_nothing() || next.symbols() || k::Entries::fits(next)) break;
    }
    inputs.push_back(i < wanted.deciding ? call.tensor(arguments.next(name), name)
                                         : arguments.need<Tensor>(name));
  }
  return on_common_device(std::move(inputs));
}

// Binds the kind's options, and a tensor after them or named `out`.
args::Options bind_with_output(const nn::Kind& kind, Call& call, Views arguments, Tensor& output) {
  args::Field field{.name = "out", .expected = "a tensor"};
  field.read = [&](View value, args::Options&, args::Objects&) {
    const Tensor* found = call.find<Tensor>(value);
    if (found && !found->defined()) fail("out is an undefined tensor");
    if (found) output = *found;
    return found != nullptr;
  };
  field.write = [](const args::Options&) { return k::null(); };
  std::vector<args::Field> fields = kind.signature.fields();
  fields.push_back(std::move(field).trailing());
  const args::Signature extended(std::move(fields), kind.signature.example(),
                                 [](args::Options&) {});
  return kind.signature.finished(extended.bind(arguments, call));
}

Value apply_kind(const nn::Kind& kind, Call& call, View x) {
  const bool bare = kind.inputs.least == 1 && !needs_options(kind) && tensor::is_array(x);
  Reader arguments(bare ? k::Items::single(x) : k::Items(x), call);
  const bool first_is_handle = call.object(arguments.peek(kind.functional_inputs.names.front()));
  const Tensors inputs = read_functional_inputs(kind, call, arguments);
  Tensor output;
  const auto module =
      nn::Module::create(kind, kind.functional_inputs.has_output
                                   ? bind_with_output(kind, call, arguments.rest(), output)
                                   : kind.signature.bind(arguments.rest(), call));
  const bool in_place = first_is_handle && kind.in_place && kind.in_place(*module);
  if (in_place || output.defined()) ObjectLock::switch_to(Access::changes);
  Tensor result = module->forward(inputs).front();
  if (output.defined()) write_output(output, result);
  if (in_place) return k::null();
  // A second handle on the input itself would follow its later changes of shape and device.
  if (result.is_same(inputs.front())) result = result.alias();
  const tensor::Names& names = tensor::names_of(inputs.front());
  if (!names.empty() && kind.has(nn::Trait::elementwise)) tensor::with_names(result, names);
  return call.answer(std::move(result));
}

std::string functional_forms(const nn::Kind& kind) {
  const nn::FunctionalInputs& inputs = kind.functional_inputs;
  std::vector<std::string> parts;
  parts.reserve(kind.inputs.most + 2);
  for (size_t i = 0; i < kind.inputs.most; ++i) {
    parts.push_back(inputs.names.at(i) + (i < kind.inputs.least ? "" : "?"));
  }
  if (!kind.signature.fields().empty()) parts.push_back(kind.signature.usage());
  if (inputs.has_output) parts.emplace_back("out?");
  if (parts.size() == 1) return parts.front();
  const bool has_bare_form = kind.inputs.least == 1 && !needs_options(kind);
  return text(has_bare_form ? "x | (" : "(", joined(parts, ";"), ")");
}

const nn::Kinds& function_only_kinds() {
  static const nn::Kinds kinds = [] {
    nn::Kinds all;
    nn::add_layer_function_kinds(all);
    nn::add_loss_function_kinds(all);
    for (nn::Kind& kind : all) kind.is_functional = true;
    return all;
  }();
  return kinds;
}

}  // namespace

Tensors on_common_device(Tensors tensors) {
  const auto placed = std::ranges::find_if(
      tensors, [](const Tensor& tensor) { return tensor.defined() && !tensor.is_cpu(); });
  if (placed == tensors.end()) return tensors;
  const at::Device device = placed->device();
  for (Tensor& tensor : tensors) {
    if (tensor.defined() && tensor.is_cpu()) tensor = tensor.to(device);
  }
  return tensors;
}

void add_functional_forms(Functions& functions, bool in_ktorch) {
  for (const nn::Kinds* kinds : {&nn::module_kinds(), &nn::loss_kinds(), &function_only_kinds()}) {
    for (const nn::Kind& kind : *kinds) {
      if (!kind.is_functional || kind.in_ktorch != in_ktorch) continue;
      const std::string model = kind.pytorch.empty() ? "the type of this name" : kind.pytorch;
      functions.push_back({kind.name, [&kind] { return functional_forms(kind); },
                           "As " + model + ", without keeping a module.",
                           [&kind](Call& call, View x) { return apply_kind(kind, call, x); },
                           Access::reads});
    }
  }
}

}  // namespace kiln::api
