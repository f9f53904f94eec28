// Keeps one rank's copy of a model the same as the others'.
#pragma once

#include "data/peers.h"
#include "train/distributed/buckets.h"
#include "train/distributed/shares.h"
#include "train/step.h"

namespace kiln::train {

// Gives every rank the weights, buffers and optimizer state of rank 0. All sizes must be known.
void adopt_leaders_model(World& world, const Model& model);

// Gives every rank the CPU generator's state of rank 0.
void adopt_leaders_random_state(World& world);

data::Communicator peers_in(World& world, std::string what);

bool normalizes_by_batch(nn::Module& module);

// One pass of training. In a world of one it does nothing.
class Replica {
 public:
  Replica(World& world, const Model& model);

  // The job, with its gradients and its loss added up over the ranks.
  Step::Job shared(Step::Job job);
  // Gives each rank random numbers of its own, for dropout. They follow from rank 0's, so that a
  // resumed job draws the same.
  void diverge();
  // Each rank has kept running statistics of its own. All end with those of rank 0.
  void finish();

 private:
  World& world_;
  const Model& model_;
  std::optional<GradientBuckets> buckets_;
};

// The result of a whole batch from the ranks' shares of it. Outputs and targets are joined only
// `with_rows`. A rank with no share gives a result with no loss.
BatchResult whole_result(World& world, const BatchResult& own, bool with_rows);

// Rank 0's tensor, whatever its shape, on the CPU.
Tensor leaders_tensor(World& world, std::string_view what, const Tensor& own);

}  // namespace kiln::train
