// A CUDA graph: work on tensors of fixed shapes, captured once and replayed. A replay repeats the
// kernels at the same addresses, but nothing that the host did between them. So the work is first
// run eagerly, and watched for host work such as reading a value back.
//
// With KILN_REHEARSE_GRAPHS set, the CPU takes the same path, and replays by running the work
// again.
#pragma once

#include "tensor/recorder.h"

namespace kiln::tensor {

bool rehearses_graphs();

class Graph {
 public:
  explicit Graph(at::Device device);

  // Why the work cannot be captured, once that is known.
  const std::optional<std::string>& obstacle() const { return obstacle_; }
  void rule_out(std::string reason);

  // Whether the inputs have the shapes and dtypes of the last warm-up's. Some may be undefined.
  bool fits(const Tensors& inputs) const;
  // Runs the work eagerly. There must be no obstacle.
  void warm_up(const Tensors& inputs, c10::function_ref<void()> work);
  bool is_warm() const { return !obstacle_ && warm_ups_ >= 2; }

  // Records the work without running it, on static copies of the inputs. A failure becomes the
  // obstacle. Every tensor that the work reads or writes must outlive the graph.
  void capture(std::function<void(const Tensors&)> work);
  bool is_captured() const { return is_captured_; }
  // The inputs must fit.
  void replay(const Tensors& inputs);

 private:
  const at::Device device_;
  Tensors inputs_;
  std::unique_ptr<Recorder> recorder_;
  std::optional<std::string> obstacle_;
  int warm_ups_ = 0;
  bool is_captured_ = false;
};

}  // namespace kiln::tensor
