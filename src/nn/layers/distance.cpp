// Distances between rows. They serve both as modules and as losses.
#include "nn/layers/catalog.h"
#include "nn/layers/linear.h"
#include "ops/guards.h"
#include "tensor/dtype.h"

namespace kiln::nn {
namespace {

struct PairwiseDistance {
  double p = 2;
  double eps = 1e-6;
  bool keepdim = false;

  Tensor forward(const Tensor& x, const Tensor& y) const {
    return at::pairwise_distance(x, y, p, eps, keepdim);
  }
};

struct CosineSimilarity {
  int64_t dim = 1;
  double eps = 1e-8;

  Tensor forward(const Tensor& x, const Tensor& y) const {
    return at::cosine_similarity(x, y, dim, eps);
  }
};

struct AllPairDistances {
  double p = 2;

  Tensor forward(Module& module, const Tensor& x) const {
    check_floating(module, x);
    if (x.dim() != 2) fail("x must be a matrix, got ", tensor::shape_text(x.sizes()));
    // No rows give no pairs. ATen's guard would refuse them, since its backward pass faults.
    if (x.size(0) == 0) return x.flatten();
    static const ops::Guards guards("pdist", {"x"});
    guards.check(x, p);
    return at::pdist(x, p);
  }
};

}  // namespace

void add_distances(Kinds& kinds) {
  kinds.push_back(declare<PairwiseDistance>(
                      "pairwise", "torch.nn.PairwiseDistance",
                      {option("p", &PairwiseDistance::p, "exponent of the norm"),
                       option("eps", &PairwiseDistance::eps, "added to each difference"),
                       option("keepdim", &PairwiseDistance::keepdim, "keep the last dimension")})
                      .with(Trait::distance)
                      .functional());
  kinds.push_back(
      declare<CosineSimilarity>(
          "similar", "torch.nn.CosineSimilarity",
          {option("dim", &CosineSimilarity::dim, "dimension that the vectors lie along"),
           option("eps", &CosineSimilarity::eps, "least length of a vector").at_least(0)})
          .with(Trait::distance)
          .functional());
}

void add_distance_functions(Kinds& kinds) {
  kinds.push_back(declare<AllPairDistances>(
      "pdist", "torch.nn.functional.pdist",
      {option("p", &AllPairDistances::p, "exponent of the norm").at_least(0)}));
}

}  // namespace kiln::nn
