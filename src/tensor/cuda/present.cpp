// The only file that needs CUDA's headers. It takes the steps that torch.cuda.graph does.
#include <ATen/core/CachingHostAllocator.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>
#include <c10/util/ScopeExit.h>

#include <map>
#include <mutex>

#include "tensor/recorder.h"

namespace kiln::tensor {
namespace {

// The default stream cannot be captured. One side stream is reused, since each has its own
// workspaces.
c10::Stream capture_stream(at::Device device) {
  static std::mutex mutex;
  static std::map<c10::DeviceIndex, c10::Stream> streams;
  const std::scoped_lock lock(mutex);
  const c10::Stream spare = c10::cuda::getStreamFromPool(false, device.index());
  return streams.try_emplace(device.index(), spare).first->second;
}

void wait_for(c10::Stream waiting, c10::Stream busy) {
  c10::Event event(at::kCUDA);
  event.record(busy);
  event.block(waiting);
}

// For cleanup after an error: swallows a second error, so that the first is the one reported.
bool succeeds(c10::function_ref<void()> action) noexcept {
  try {
    action();
    return true;
  } catch (...) {
    return false;
  }
}

class CudaRecorder : public Recorder {
 public:
  explicit CudaRecorder(at::Device device) : device_(device), stream_(capture_stream(device)) {}
  CudaRecorder(const CudaRecorder&) = delete;
  CudaRecorder& operator=(const CudaRecorder&) = delete;
  // A graph must not be destroyed while it runs.
  ~CudaRecorder() override {
    if (graph_) succeeds([&] { working_stream().synchronize(); });
  }

  void warm_up(c10::function_ref<void()> work) override {
    const c10::Stream working = working_stream();
    wait_for(stream_, working);
    const auto join = c10::make_scope_exit([&] { succeeds([&] { wait_for(working, stream_); }); });
    const c10::StreamGuard on_stream(stream_);
    work();
  }

  void record(std::function<void()> work) override {
    // A process can capture only one graph at a time.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    working_stream().synchronize();
    const c10::StreamGuard on_stream(stream_);
    // This also releases the memory of earlier graphs.
    c10::cuda::CUDACachingAllocator::emptyCache();

    at::Generator generator = at::globalContext().defaultGenerator(device_);
    const at::Generator before = generator.clone();
    const c10::MempoolId_t pool = at::cuda::graph_pool_handle();
    auto graph = std::make_unique<at::cuda::CUDAGraph>();
    bool is_ending = false;
    try {
      // `capture_begin` registers the default generator, so each replay draws new numbers. The
      // thread-local mode lets the host's other threads go on using CUDA.
      graph->capture_begin(pool, cudaStreamCaptureModeThreadLocal);
      work();
      is_ending = true;
      graph->capture_end();
    } catch (...) {
      if (is_ending || !succeeds([&] { graph->capture_end(); })) {
        // The stream has left the capture, but the allocators and the generator may not have.
        abandon(pool);
        const std::scoped_lock drawing(generator.mutex());
        generator.graphsafe_set_state(before);
      }
      throw;
    }
    graph_ = std::move(graph);
  }

  void replay() override { graph_->replay(); }

 private:
  c10::Stream working_stream() const { return c10::cuda::getCurrentCUDAStream(device_.index()); }

  void abandon(c10::MempoolId_t pool) const {
    namespace allocator = c10::cuda::CUDACachingAllocator;
    // If the capture has already done this, the call fails harmlessly.
    succeeds([&] {
      allocator::endAllocateToPool(device_.index(), pool);
      allocator::releasePool(device_.index(), pool);
      at::getHostAllocator(at::kCUDA)->end_allocate_to_pool(pool);
    });
  }

  const at::Device device_;
  const c10::Stream stream_;
  std::unique_ptr<at::cuda::CUDAGraph> graph_;
};

}  // namespace

std::unique_ptr<Recorder> cuda_recorder(at::Device device) {
  return std::make_unique<CudaRecorder>(device);
}

}  // namespace kiln::tensor
