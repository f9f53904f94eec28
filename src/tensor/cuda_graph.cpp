#include "tensor/cuda_graph.h"

#include <ATen/record_function.h>
#include <c10/util/ScopeExit.h>

#include <cstdlib>

#include "base/error.h"
#include "tensor/messages.h"
#include "tensor/random_state.h"

namespace kiln::tensor {
namespace {

class Rehearsal : public Recorder {
 public:
  void warm_up(c10::function_ref<void()> work) override { work(); }
  void record(std::function<void()> work) override { work_ = std::move(work); }
  void replay() override { work_(); }

 private:
  std::function<void()> work_;
};

struct HostWatch {
  at::Device device;
  const char* finding = nullptr;
};

// Null on autograd's threads, so a backward pass that synchronises is found only when capture
// fails.
thread_local HostWatch* host_watch = nullptr;

std::unique_ptr<at::ObserverContext> watch_operator(const at::RecordFunction& call) {
  constexpr std::string_view waiting[] = {"aten::item",          "aten::_local_scalar_dense",
                                          "aten::masked_select", "aten::nonzero",
                                          "aten::is_nonzero",    "aten::equal"};
  const auto inputs = call.inputs();
  const auto device_of = [&](size_t i) {
    const bool has_one =
        i < inputs.size() && inputs[i].isTensor() && inputs[i].toTensor().defined();
    return has_one ? std::optional(inputs[i].toTensor().device()) : std::nullopt;
  };
  if (!host_watch || host_watch->finding) return nullptr;
  const std::string_view name = call.name();
  if (std::ranges::count(waiting, name) && device_of(0) == host_watch->device) {
    host_watch->finding = "a module or the loss reads values back";
  }
  if (name == "aten::copy_" && device_of(0) != device_of(1)) {
    host_watch->finding = "a module or the loss copies between devices";
  }
  return nullptr;
}

// Runs the work, and describes the first host operation in it that a replay would omit, or null.
const char* host_part_of(at::Device device, c10::function_ref<void()> work) {
  const Tensor random = device.is_cpu() ? Tensor() : random_state();
  HostWatch watch{device};
  const at::CallbackHandle handle =
      at::addThreadLocalCallback(at::RecordFunctionCallback(watch_operator)
                                     .needsInputs(true)
                                     .scopes({at::RecordScope::FUNCTION}));
  const auto stop = c10::make_scope_exit([handle, outer = std::exchange(host_watch, &watch)] {
    host_watch = outer;
    at::removeCallback(handle);
  });
  work();
  if (random.defined() && !random.equal(random_state())) {
    return "a module draws random numbers on the CPU";
  }
  return watch.finding;
}

}  // namespace

bool rehearses_graphs() { return std::getenv("KILN_REHEARSE_GRAPHS") != nullptr; }

Graph::Graph(at::Device device) : device_(device) {
  if (device.is_cuda()) {
    recorder_ = cuda_recorder(device);
    if (!recorder_) rule_out("this Kiln was built without the CUDA toolkit's headers");
  } else if (rehearses_graphs()) {
    recorder_ = std::make_unique<Rehearsal>();
  } else {
    rule_out("the module is not on a CUDA device");
  }
}

void Graph::rule_out(std::string reason) {
  if (!obstacle_) obstacle_ = std::move(reason);
}

bool Graph::fits(const Tensors& inputs) const {
  return std::ranges::equal(inputs, inputs_, [](const Tensor& given, const Tensor& own) {
    if (!given.defined() || !own.defined()) return given.defined() == own.defined();
    return given.sizes() == own.sizes() && given.dtype() == own.dtype();
  });
}

void Graph::warm_up(const Tensors& inputs, c10::function_ref<void()> work) {
  for (const Tensor& input : inputs) {
    if (!input.defined() || (input.layout() == at::kStrided && !input.requires_grad())) continue;
    rule_out("an input is sparse, or has a gradient");
    return work();
  }
  if (!fits(inputs)) {
    warm_ups_ = 0;
    inputs_ = inputs;
    for (Tensor& input : inputs_) {
      if (input.defined()) input = at::empty_like(input, input.options().device(device_));
    }
  }
  recorder_->warm_up([&] {
    // The first run is not watched, since it may do lazy initialisation.
    if (warm_ups_ == 0) return work();
    if (const char* finding = host_part_of(device_, work)) rule_out(finding);
  });
  ++warm_ups_;
}

void Graph::capture(std::function<void(const Tensors&)> work) {
  try {
    recorder_->record([this, work = std::move(work)] { work(inputs_); });
    is_captured_ = true;
  } catch (const std::exception& error) {
    rule_out(text("the capture failed: ", first_line_of(error)));
  }
}

void Graph::replay(const Tensors& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].defined()) inputs_[i].copy_(inputs[i]);
  }
  recorder_->replay();
}

}  // namespace kiln::tensor
