// Work on tensors of fixed shapes, captured once and replayed. A replay repeats the kernels, at the
// same addresses, and nothing that the host did between them. So the work is first run as it is,
// and watched for anything of that sort.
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

  // Whether these are like the inputs of the last warm-up. Some may be undefined.
  bool fits(const Tensors& inputs) const;
  // Does the work for real. There must be no obstacle.
  void warm_up(const Tensors& inputs, c10::function_ref<void()> work);
  bool is_warm() const { return !obstacle_ && warm_ups_ >= 2; }

  // Does nothing of the work, which is given tensors like the inputs. A failure is an obstacle.
  // Whatever the work reads or leaves behind must outlive the graph.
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
