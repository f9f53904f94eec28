// A whole training step as a CUDA graph. The first batches are trained on as usual, which warms
// the work up without any extra step, and the next is captured.
#pragma once

#include "optim/capturable.h"
#include "tensor/cuda_graph.h"
#include "train/step.h"

namespace kiln::train {

// Nothing but this may change the model while it lives, so it must not outlast a call to q.
class Step::Replay {
 public:
  explicit Replay(Step& step);
  // Gives the optimizer its counts of steps back.
  ~Replay();
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  // Takes the step, or returns nothing if the caller must take it without a graph.
  std::optional<Tensors> operator()(const data::Batch& given, Place place);
  bool is_captured() const { return graph_.is_captured(); }
  // Waits for the steps so far, shows them to the observer, and fails if one of them did.
  void catch_up();

 private:
  std::optional<std::string> standing_obstacle() const;
  Tensors warm_up(const data::Batch& given, const data::Batch& batch, Place place);
  void capture(const data::Batch& batch);
  void captured_step(const data::Batch& batch);
  [[noreturn]] void fail_as_eager(const std::vector<data::Batch>& batches);
  Tensors replay(const data::Batch& given, const data::Batch& batch, Place place);

  Step& step_;
  std::optional<optim::CapturableStep> update_;
  // What a replay writes to. `failed_` is 1 from the first step that had a bad value or was not
  // finite, and no step changes anything from then on, so there is no hurry to read it.
  BatchResult result_;
  Tensor failed_;
  std::vector<std::pair<data::Batch, BatchResult>> unobserved_;
  tensor::Graph graph_;
};

}  // namespace kiln::train
