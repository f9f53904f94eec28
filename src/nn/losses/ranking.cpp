// Losses that pull pairs together or push them apart.
#include "nn/losses/catalog.h"
#include "nn/losses/common.h"

namespace kiln::nn {
namespace {

struct HingeEmbedding {
  double margin = 1;
  std::string reduce = "mean";

  Tensor forward(const Tensor& output, const Tensor& target) const {
    return at::hinge_embedding_loss(output, conform_target(output, target), margin,
                                    reduction(reduce));
  }
};

struct MarginRanking {
  static constexpr InputCount inputs{3, 3};
  double margin = 0;
  std::string reduce = "mean";

  Tensor forward(const Tensors& given) const {
    const Tensor& output = given[0];
    return at::margin_ranking_loss(output, conform_target(output, given[1], "the second input"),
                                   conform_target(output, given[2]), margin, reduction(reduce));
  }
};

struct CosineEmbedding {
  static constexpr InputCount inputs{3, 3};
  double margin = 0;
  std::string reduce = "mean";

  Tensor forward(const Tensors& given) const {
    const Tensor& output = given[0];
    const Tensor target = conform_type(output, given[2], "the target");
    return at::cosine_embedding_loss(output, conform_type(output, given[1], "the second input"),
                                     target.dim() == 2 ? target.squeeze(1) : target, margin,
                                     reduction(reduce));
  }
};

struct TripletMargin {
  static constexpr InputCount inputs{3, 3};
  double margin = 1;
  double p = 2;
  double eps = 1e-6;
  bool swap = false;
  std::string reduce = "mean";

  Tensor forward(const Tensors& given) const {
    const Tensor& anchor = given[0];
    return at::triplet_margin_loss(anchor, conform_type(anchor, given[1], "positive"),
                                   conform_type(anchor, given[2], "negative"), margin, p, eps, swap,
                                   reduction(reduce));
  }
};

}  // namespace

void add_ranking_losses(Kinds& kinds) {
  kinds.push_back(declare_loss<HingeEmbedding>(
      "hinge", "torch.nn.HingeEmbeddingLoss",
      {option("margin", &HingeEmbedding::margin, "distance wanted where the target is -1")}));
  kinds.push_back(declare_loss<MarginRanking>("margin", "torch.nn.MarginRankingLoss",
                                              {option("margin", &MarginRanking::margin,
                                                      "lead that the higher input should have")})
                      .with_inputs({{"x1", "x2", "y"}}));
  kinds.push_back(declare_loss<CosineEmbedding>("cosineloss", "torch.nn.CosineEmbeddingLoss",
                                                {option("margin", &CosineEmbedding::margin,
                                                        "cosine allowed where the target is -1")})
                      .with_inputs({{"x1", "x2", "y"}}));
  kinds.push_back(
      declare_loss<TripletMargin>(
          "triplet", "torch.nn.TripletMarginLoss",
          {option("margin", &TripletMargin::margin, "how much further the negative should be"),
           option("p", &TripletMargin::p, "exponent of the norm"),
           option("eps", &TripletMargin::eps, "added to each difference"),
           option("swap", &TripletMargin::swap,
                  "measure the negative from the positive if nearer")})
          .with_inputs({{"anchor", "positive", "negative"}}));
}

}  // namespace kiln::nn
