// Runs a whole training step as a CUDA graph. The first batches are trained on eagerly, which
// serves as the warm-up without any extra step, and the next batch is captured.
#pragma once

#include "optim/capturable.h"
#include "tensor/cuda_graph.h"
#include "train/step.h"

namespace kiln::train {

// Nothing else may change the model while a Replay exists, so it must be destroyed before q is
// called.
class Step::Replay {
 public:
  explicit Replay(Step& step);
  // Writes the step counts back to the optimizer's state.
  ~Replay();
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  // Takes the step, or returns nothing if the caller must take it without a graph.
  std::optional<Tensors> operator()(const data::Batch& given, BatchOptions options);
  bool is_captured() const { return graph_.is_captured(); }
  // Waits for the queued steps and passes their results to Job::observe. Fails if any step failed.
  void catch_up();

 private:
  std::optional<std::string> standing_obstacle() const;
  Tensors warm_up(const data::Batch& given, const data::Batch& batch, BatchOptions options);
  void capture(const data::Batch& batch);
  void captured_step(const data::Batch& batch);
  [[noreturn]] void fail_as_eager(const std::vector<data::Batch>& batches);
  Tensors replay(const data::Batch& given, const data::Batch& batch, BatchOptions options);

  Step& step_;
  std::optional<optim::CapturableStep> update_;
  // The tensors that a replay writes. `failed_` becomes 1 at the first step that has a bad or
  // non-finite value. No later step changes anything, so the host can read the flag late.
  BatchResult result_;
  Tensor failed_;
  std::vector<std::pair<data::Batch, BatchResult>> unobserved_;
  tensor::Graph graph_;
};

}  // namespace kiln::train
