// Data parallelism: keeps one rank's copy of a model in sync with the copies of the other ranks.
#pragma once

#include "data/peers.h"
#include "train/distributed/buckets.h"
#include "train/distributed/shares.h"
#include "train/step.h"

namespace kiln::train {

// Gives every rank the weights, buffers and optimizer state of rank 0. All sizes must be known.
void broadcast_model(World& world, const Model& model);

// Gives every rank the CPU generator's state of rank 0.
void broadcast_random_state(World& world);

data::Communicator peers_in(World& world, std::string what);

bool normalizes_by_batch(nn::Module& module);

// Lives for one training pass. In a single process it does nothing.
class Replica {
 public:
  Replica(World& world, const Model& model);

  // Returns the job with hooks that sum its gradients and its loss over the ranks.
  Step::Job shared(Step::Job job);
  // Seeds each rank differently, for dropout. The seeds derive from rank 0's random state, so that
  // a resumed job draws the same numbers.
  void seed_by_rank();
  // Broadcasts rank 0's buffers and random state, since each rank has kept its own running
  // statistics.
  void finish();

 private:
  World& world_;
  const Model& model_;
  std::optional<GradientBuckets> buckets_;
};

// Combines the ranks' results into the result of the whole batch. Outputs and targets are gathered
// only if `with_rows`. A rank that had no rows passes a result with no loss.
BatchResult whole_result(World& world, const BatchResult& own, bool with_rows);

// Returns rank 0's tensor on every rank, on the CPU. The ranks need not know its shape.
Tensor root_tensor(World& world, std::string_view what, const Tensor& own);

}  // namespace kiln::train
