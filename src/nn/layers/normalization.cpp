#include "nn/layers/catalog.h"
#include "nn/layers/common.h"
#include "nn/layers/layer_norm.h"
#include "nn/layers/linear.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::nn {
namespace {

void add_scale_and_offset(Module& module, at::IntArrayRef shape, bool affine) {
  add_checked_parameter(module, "weight", shape, affine);
  add_checked_parameter(module, "bias", shape, affine);
}

void reset_scale_and_offset(Module& module) {
  if (!module.parameters[0].defined()) return;
  module.parameters[0].fill_(1);
  module.parameters[1].zero_();
}

void add_running_statistics(Module& module, int64_t channels, bool track) {
  if (track) check_fits_in_memory(element_count({2, channels, sizeof(float)}), "in");
  module.buffers.add("running_mean", track ? at::zeros({channels}) : Tensor());
  module.buffers.add("running_var", track ? at::ones({channels}) : Tensor());
  module.buffers.add("num_batches_tracked", track ? at::zeros({}, at::kLong) : Tensor());
}

template <class Layer>
args::Field variance_eps_option() {
  return option("eps", &Layer::eps, "added to the variance").at_least(0);
}

template <class Layer>
args::Field affine_option() {
  return option("affine", &Layer::affine, "learn a scale and an offset");
}

template <int64_t N>
struct BatchNorm {
  int64_t in = 32;
  double eps = 1e-5;
  std::optional<double> momentum = 0.1;
  bool affine = true;
  bool track = true;

  InferredSizes inferred_sizes() { return {{.size = &in, .input_dim = 1}}; }

  void build(Module& module) const {
    add_scale_and_offset(module, {in}, affine);
    add_running_statistics(module, in, track);
  }

  void initialize(Module& module) const { reset_scale_and_offset(module); }

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    if ((x.dim() != N + 2 && (N != 1 || x.dim() != 2)) || x.size(1) != in) {
      fail(module.kind().name, " needs batch x ", in, N == 1 ? " and at most " : " and ",
           counted(N, "more dimension"), ", got ", tensor::shape_text(x.sizes()));
    }
    const bool from_batch = module.training() || !track;
    if (from_batch && x.numel() == in) {
      fail(module.kind().name,
           " cannot train on a batch of one row: raise batchsize or, for run, set droplast");
    }
    const bool updates = module.training() && track;
    const Tensor& batches = module.buffers[2];
    const double rate =
        updates && !momentum ? 1 / (batches.item<double>() + 1) : momentum.value_or(0);
    Tensor result =
        at::batch_norm(x, module.parameters[0], module.parameters[1], module.buffers[0],
                       module.buffers[1], from_batch, rate, eps, /*cudnn_enabled=*/true);
    if (updates) batches.add_(1);
    return result;
  }
};

template <int64_t N>
struct InstanceNorm {
  int64_t in = 100;
  double eps = 1e-5;
  std::optional<double> momentum = 0.1;
  bool affine = false;
  bool track = false;

  InferredSizes inferred_sizes() { return {{.size = &in, .input_dim = -1 - N}}; }

  void build(Module& module) const {
    add_scale_and_offset(module, {in}, affine);
    add_running_statistics(module, in, track);
  }

  void initialize(Module& module) const { reset_scale_and_offset(module); }
  // ATen copies the running statistics back even when it has only read them.
  bool changes_itself() const { return track; }

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    check_spatial(module, x, N);
    if (x.dim() == N + 1) return forward(module, x.unsqueeze(0)).squeeze(0);
    if ((affine || track) && x.size(1) != in) {
      fail(module.kind().name, " needs ", counted(in, "channel"), ", got ", x.size(1));
    }
    const bool from_input = module.training() || !track;
    if (from_input && (element_count(x.sizes().slice(2)) == 1 || (track && x.numel() == 0))) {
      fail(module.kind().name, " needs more than one value in each channel, got ",
           tensor::shape_text(x.sizes()));
    }
    return at::instance_norm(x, module.parameters[0], module.parameters[1], module.buffers[0],
                             module.buffers[1], from_input, momentum.value_or(0), eps,
                             /*cudnn_enabled=*/true);
  }
};

template <class Layer>
Kind running_norm_kind(const std::string& name, const std::string& pytorch,
                       const char* momentum_help) {
  Kind kind = declare<Layer>(
      name, pytorch,
      {inferable(required("in", &Layer::in, "channels")), variance_eps_option<Layer>(),
       option("momentum", &Layer::momentum, momentum_help).at_least(0).at_most(1),
       affine_option<Layer>(),
       option("track", &Layer::track, "keep running statistics for evaluation")});
  kind.reset_statistics = [](Module& module) {
    module.edit_options<Layer>().momentum.reset();
    for (const auto& [name, buffer] : module.buffers) {
      if (buffer.defined()) buffer.fill_(name == "running_var" ? 1 : 0);
    }
  };
  return kind;
}

template <int64_t N>
void add_running_norms(Kinds& kinds) {
  kinds.push_back(running_norm_kind<BatchNorm<N>>(text("batchnorm", N, "d"),
                                                  text("torch.nn.BatchNorm", N, "d"),
                                                  "weight of a new batch; null for a plain average")
                      .with(Trait::batch_norm));
  kinds.push_back(running_norm_kind<InstanceNorm<N>>(text("instancenorm", N, "d"),
                                                     text("torch.nn.InstanceNorm", N, "d"),
                                                     "weight of a new batch; 0 if null"));
}

struct GroupNorm {
  int64_t groups = 3;
  int64_t channels = 6;
  double eps = 1e-5;
  bool affine = true;

  void finish() const {
    if (channels % groups != 0) fail("groups (", groups, ") must divide channels (", channels, ")");
  }

  InferredSizes inferred_sizes() { return {{.size = &channels, .input_dim = 1}}; }
  void build(Module& module) const { add_scale_and_offset(module, {channels}, affine); }
  void initialize(Module& module) const { reset_scale_and_offset(module); }

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    if (x.dim() < 2 || x.size(1) < groups || (affine && x.size(1) != channels)) {
      fail("groupnorm needs batch x ", channels, " and any more dimensions, got ",
           tensor::shape_text(x.sizes()));
    }
    return at::group_norm(x, groups, module.parameters[0], module.parameters[1], eps);
  }
};

// For each channel, the sum over it, the `before` channels below it and the `after` above it.
Tensor neighbouring_channel_sums(const Tensor& x, int64_t before, int64_t after) {
  before = std::min(before, x.size(1));
  after = std::min(after, x.size(1));
  const Tensor planes = padded(x.flatten(2).unsqueeze(1), {0, 0, before, after}, "constant");
  return at::avg_pool2d(planes, {before + after + 1, 1}, {1, 1}, {0, 0}, false, true, 1)
      .reshape(x.sizes());
}

struct LocalResponseNorm {
  int64_t size = 2;
  double alpha = 1e-4;
  double beta = 0.75;
  double k = 1;

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    if (x.dim() < 3) {
      fail("localnorm needs at least 3 dimensions, got ", tensor::shape_text(x.sizes()));
    }
    if (x.numel() == 0) return x;
    const Tensor sums = neighbouring_channel_sums(x * x, size / 2, (size - 1) / 2);
    return x / (sums * (alpha / static_cast<double>(size)) + k).pow(beta);
  }
};

struct CrossMapNorm {
  int64_t size = 2;
  double alpha = 1e-4;
  double beta = 0.75;
  int64_t k = 1;

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    if (x.dim() != 4) fail("crossmap2d needs 4 dimensions, got ", tensor::shape_text(x.sizes()));
    if (x.numel() == 0) return x;
    const int64_t reach = (size - 1) / 2;
    const Tensor squares = x * x;
    // PyTorch's running sum never subtracts the first channel, and trained weights depend on that.
    const Tensor beyond = (at::arange(x.size(1), x.device()) > reach).view({-1, 1, 1});
    const Tensor sums =
        neighbouring_channel_sums(squares, reach, reach) + squares.narrow(1, 0, 1) * beyond;
    return x * (sums * (alpha / static_cast<double>(size)) + k).pow(-beta);
  }
};

template <class Layer>
Kind response_norm_kind(const char* name, const char* pytorch) {
  return declare<Layer>(name, pytorch,
                        {extent(required("size", &Layer::size, "neighbouring channels used")),
                         option("alpha", &Layer::alpha, "factor for their mean square"),
                         option("beta", &Layer::beta, "exponent of the divisor"),
                         option("k", &Layer::k, "added before the exponent is applied")});
}

struct UnitNorm {
  double p = 2;
  int64_t dim = 1;
  double eps = 1e-12;

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    const int64_t along = dim == 1 && x.dim() == 1 ? 0 : dim;  // a plain list is one row
    return x / at::linalg_vector_norm(x, p, along, /*keepdim=*/true).clamp_min(eps);
  }
};

InferredSizes sizes_of_last_dimensions(std::vector<int64_t>& shape) {
  InferredSizes sizes;
  sizes.reserve(shape.size());
  for (int64_t i = 0; i < std::ssize(shape); ++i) {
    sizes.push_back({.size = &shape[i], .input_dim = i - std::ssize(shape), .weight_dim = i});
  }
  return sizes;
}

void check_normalized_shape(at::IntArrayRef shape) {
  if (shape.empty() || shape.size() > tensor::max_dimensions) {
    fail("shape must have 1 to ", tensor::max_dimensions, " sizes, got ", shape.size());
  }
}

struct RootMeanSquareNorm {
  std::vector<int64_t> shape{32, 10};
  // PyTorch's default for reals. It does not follow the dtype, so that a plan, which works in
  // reals, agrees with a module of floats.
  double eps = std::numeric_limits<float>::epsilon();
  bool affine = true;

  InferredSizes inferred_sizes() { return sizes_of_last_dimensions(shape); }

  void build(Module& module) const {
    check_normalized_shape(shape);
    add_checked_parameter(module, "weight", shape, affine);
  }

  void initialize(Module& module) const {
    if (affine) module.parameters[0].fill_(1);
  }

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    return at::rms_norm(x, shape, affine ? std::optional(module.parameters[0]) : std::nullopt, eps);
  }
};

}  // namespace

InferredSizes LayerNorm::inferred_sizes() { return sizes_of_last_dimensions(shape); }

void LayerNorm::build(Module& module) const {
  check_normalized_shape(shape);
  add_scale_and_offset(module, shape, affine);
}

void LayerNorm::initialize(Module& module) const { reset_scale_and_offset(module); }

Tensor LayerNorm::forward(Module& module, const Tensor& x) const {
  check_floating(module, x);
  return at::layer_norm(x, shape, module.parameters[0], module.parameters[1], eps);
}

void add_normalizations(Kinds& kinds) {
  add_running_norms<1>(kinds);
  add_running_norms<2>(kinds);
  add_running_norms<3>(kinds);
  kinds.push_back(declare<LayerNorm>(
      "layernorm", "torch.nn.LayerNorm",
      {inferable(required("shape", &LayerNorm::shape, "sizes of the last dimensions")),
       variance_eps_option<LayerNorm>(), affine_option<LayerNorm>()}));
  using Rms = RootMeanSquareNorm;
  kinds.push_back(
      declare<Rms>("rmsnorm", "torch.nn.RMSNorm",
                   {inferable(required("shape", &Rms::shape, "sizes of the last dimensions")),
                    option("eps", &Rms::eps, "added to the mean square").at_least(0),
                    option("affine", &Rms::affine, "learn a scale")})
          .beyond_ktorch());
  kinds.push_back(declare<GroupNorm>(
      "groupnorm", "torch.nn.GroupNorm",
      {required("groups", &GroupNorm::groups, "groups that are normalised apart").at_least(1),
       inferable(required("channels", &GroupNorm::channels, "channels")),
       variance_eps_option<GroupNorm>(), affine_option<GroupNorm>()}));
  kinds.push_back(response_norm_kind<LocalResponseNorm>("localnorm", "torch.nn.LocalResponseNorm"));
  kinds.push_back(response_norm_kind<CrossMapNorm>("crossmap2d", "torch.nn.CrossMapLRN2d"));
  kinds.push_back(declare<UnitNorm>("normalize", "torch.nn.functional.normalize",
                                    {option("p", &UnitNorm::p, "exponent of the norm"),
                                     option("dim", &UnitNorm::dim, "dimension to normalise"),
                                     option("eps", &UnitNorm::eps, "least divisor").at_least(0)})
                      .with_inputs({.has_output = true})
                      .functional());
}

}  // namespace kiln::nn
