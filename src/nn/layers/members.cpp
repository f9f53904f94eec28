// Layers with weights for each member of an ensemble. They give batch x member x feature, on which
// the members share any ordinary layer.
#include "nn/layers/catalog.h"
#include "nn/layers/common.h"
#include "nn/layers/linear.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

// Adds a member dimension of size 1 to a batch that all the members share.
Tensor by_member(const Module& module, const Tensor& x, int64_t members, int64_t in) {
  check_floating(module, x);
  if ((x.dim() != 2 && (x.dim() != 3 || x.size(1) != members)) || x.size(-1) != in) {
    fail(module.kind().name, " needs batch x ", in, " or batch x ", members, " x ", in, ", got ",
         tensor::shape_text(x.sizes()));
  }
  check_result_fits(element_count({x.size(0), members, in}), x);
  return x.dim() == 2 ? x.unsqueeze(1) : x;
}

struct MemberScale {
  int64_t members = 8;
  int64_t in = 16;
  bool signs = true;

  InferredSizes inferred_sizes() { return {{.size = &in, .input_dim = -1, .weight_dim = 1}}; }
  void build(Module& module) const { add_checked_parameter(module, "weight", {members, in}); }

  void initialize(Module& module) const {
    const Tensor& weight = module.parameters[0];
    signs ? weight.bernoulli_().mul_(2).sub_(1) : weight.fill_(1);
  }

  Tensor forward(Module& module, const Tensor& x) const {
    return by_member(module, x, members, in) * module.parameters[0];
  }
};

struct MemberLinear {
  int64_t members = 8;
  int64_t in = 16;
  int64_t out = 1;

  InferredSizes inferred_sizes() { return {{.size = &in, .input_dim = -1, .weight_dim = 2}}; }

  void build(Module& module) const {
    add_checked_parameter(module, "weight", {members, out, in});
    add_checked_parameter(module, "bias", {members, out});
  }

  void initialize(Module& module) const {
    const double bound = 1 / std::sqrt(static_cast<double>(in));
    for (const auto& [name, tensor] : module.parameters) tensor.uniform_(-bound, bound);
  }

  Tensor forward(Module& module, const Tensor& given) const {
    const Tensor x = by_member(module, given, members, in);
    const Tensor &weight = module.parameters[0], &bias = module.parameters[1];
    check_result_fits(element_count({x.size(0), members, out}), x);
    if (given.dim() == 2) {
      return at::linear(given, weight.flatten(0, 1), bias.flatten()).unflatten(1, {members, out});
    }
    return at::bmm(x.transpose(0, 1), weight.mT()).transpose(0, 1) + bias;
  }
};

}  // namespace

void add_member_layers(Kinds& kinds) {
  kinds.push_back(
      declare<MemberScale>(
          "memberscale", "",
          {extent(required("members", &MemberScale::members, "how many scale the features")),
           inferable(required("in", &MemberScale::in, "input features")),
           option("signs", &MemberScale::signs, "start at -1 or 1 at random, and not all at 1")})
          .described("Repeats its input for each member of an ensemble, with a learnt scale for "
                     "each member and feature, as in TabM.")
          .beyond_ktorch());
  kinds.push_back(
      declare<MemberLinear>(
          "memberlinear", "",
          {extent(required("members", &MemberLinear::members, "how many have a linear layer")),
           inferable(required("in", &MemberLinear::in, "input features")),
           extent(required("out", &MemberLinear::out, "output features"))})
          .described("A separate linear layer for each member of an ensemble.")
          .beyond_ktorch());
}

}  // namespace kiln::nn
