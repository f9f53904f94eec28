#pragma once

#include "args/q_code.h"
#include "nn/kind.h"
#include "tensor/weight_codecs.h"

namespace kiln::nn {

// The module "parmdict", like torch.nn.ParameterDict. Its parameters are the given tensors
// themselves, not copies, and keep their requires_grad.
struct ParameterDictionary {
  static constexpr bool freeze = true;
  args::Weights dictionary;

  void build(Module& module) const;
  void link(Module& module) { dictionary.tensors = module.parameters; }
};

// The kind "callback": a container whose forward calculation is a q function.
struct Callback {
  static constexpr InputCount inputs{1, 3};
  args::QCode fn{.code = "f", .source = "f"};
  std::variant<std::string, std::vector<std::string>> in = std::string("tensor");
  std::string out = "tensor";
  args::Weights parms;
  args::Weights buffers;
  // Calls the q function `code` on the module and its inputs. src/api sets this member, since code
  // in nn cannot call q.
  std::function<Tensor(const std::string& code, Module&, const Tensors&)> invoke;

  const std::string& code() const { return fn.code; }
  void finish() const;
  void build(Module& module) const;
  void link(Module& module);
  std::string name_child(const Module& parent, const Module& child) const;
  size_t most_inputs(const Module& module) const;
  Tensor forward(Module& module, const Tensors& values) const;
};

// Fails unless a new parameter or buffer can go by this name, as part of a dotted path.
void check_new_tensor(Module& module, const std::string& name, const Tensor& tensor);

}  // namespace kiln::nn
