#include "train/distributed/group.h"

#include "base/error.h"
#include "os/signals.h"
#include "os/sockets.h"
#include "tensor/messages.h"

#ifdef USE_C10D_GLOO

#include <thread>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>
#ifdef USE_C10D_NCCL
#if __has_include(<torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>)
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
using Nccl = c10d::ProcessGroupNCCL;
#else  // PyTorch 2.16 has only this newer backend.
#include <torch/csrc/distributed/c10d/nccl2/ProcessGroupNCCL.hpp>
using Nccl = c10d::nccl2::ProcessGroupNCCL;
#endif
#endif

namespace kiln::train {
namespace {

using std::chrono::milliseconds;
using StorePointer = c10::intrusive_ptr<c10d::Store>;
using BackendPointer = c10::intrusive_ptr<c10d::Backend>;

StorePointer open_store(const Membership& member, milliseconds timeout) {
  c10d::TCPStoreOptions options;
  options.port = member.port;
  options.isServer = member.rank == 0 && !member.launcher_has_store;
  options.waitWorkers = false;
  options.timeout = timeout;
  const auto loopback = loopback_address(member.address);
  // Left to itself, the store listens on every interface. It takes this socket over.
  if (options.isServer && loopback)
    options.masterListenFd = listening_socket(*loopback, member.port);
  return c10::make_intrusive<c10d::TCPStore>(loopback.value_or(member.address), options);
}

// Rank 0's store is destroyed with its group, so a store that this rank has already visited is a
// stale one, which is about to be replaced.
StorePointer current_store(const Membership& member, milliseconds timeout) {
  if (member.launcher_has_store) return open_store(member, timeout);
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (std::chrono::steady_clock::now() < deadline) {
    StorePointer store = open_store(member, timeout);
    try {
      if (store->add(text("kiln/visits/", member.rank), 1) == 1) return store;
    } catch (const c10::DistNetworkError&) {
      store.reset();  // The earlier store has just closed, and the next attempt finds the new one.
    }
    std::this_thread::sleep_for(milliseconds(100));
  }
  fail("rank ", member.rank, " is taken, or rank 0 has not left its earlier world");
}

// The first rank, counting from `rank`, that has not signed in, or the world's size if all have.
int first_absent_rank(c10d::Store& round, const Membership& member, int rank) {
  for (; rank < member.size && round.check({text("size/", rank)}); ++rank) {
    const std::string size = round.get_to_str(text("size/", rank));
    if (size == text(member.size)) continue;
    fail("WORLD_SIZE is ", member.size, " here, and ", size, " on rank ", rank);
  }
  return rank;
}

// Waits for all the ranks, and gives a part of the store that no earlier group has used.
//
// A launcher's store outlives groups, and holds the keys of ranks that have died. No count of
// restarts or of joins is the same on every node. So each rank that arrives there opens a new
// round, and those that are waiting move to it. Only ranks that are alive can complete a round.
StorePointer await_ranks(const StorePointer& store, const Membership& member,
                         milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  int64_t latest = store->add("kiln/round", member.launcher_has_store ? 1 : 0);
  while (true) {
    const int64_t number = latest;
    StorePointer round = c10::make_intrusive<c10d::PrefixStore>(text("kiln/", number), store);
    round->set(text("size/", member.rank), text(member.size));
    for (int absent = 0; latest == number; latest = store->add("kiln/round", 0)) {
      absent = first_absent_rank(*round, member, absent);
      if (absent == member.size) return round;
      if (std::chrono::steady_clock::now() > deadline) {
        fail("rank ", absent, " did not join within the timeout");
      }
      std::this_thread::sleep_for(milliseconds(20));
    }
  }
}

BackendPointer gloo_backend(const StorePointer& store, const Membership& member,
                            milliseconds timeout) {
  using Gloo = c10d::ProcessGroupGloo;
  const auto loopback = loopback_address(member.address);
  const auto options =
      loopback ? Gloo::Options::create(timeout) : Gloo::Options::create_default(timeout);
  if (loopback) options->devices.push_back(Gloo::createDeviceForHostname(*loopback));
  return c10::make_intrusive<Gloo>(c10::make_intrusive<c10d::PrefixStore>("gloo", store),
                                   member.rank, member.size, options);
}

#ifdef USE_C10D_NCCL
BackendPointer nccl_backend(const StorePointer& store, const Membership& member,
                            milliseconds timeout, at::Device device) {
  // By default a watchdog ends the process when a peer is lost. Only these turn that into an error.
  setenv("TORCH_NCCL_BLOCKING_WAIT", "1", 1);
  setenv("TORCH_NCCL_ASYNC_ERROR_HANDLING", "0", 1);
  setenv("TORCH_NCCL_ENABLE_MONITORING", "0", 1);
  if (loopback_address(member.address)) setenv("NCCL_SOCKET_IFNAME", "lo", 0);
  const auto options = Nccl::Options::create();
  options->timeout = timeout;
  BackendPointer backend = c10::make_intrusive<Nccl>(
      c10::make_intrusive<c10d::PrefixStore>("nccl", store), member.rank, member.size, options);
  // The newer backend makes its communicator when it is bound.
  backend->setBoundDeviceId(device);
  return backend;
}
#endif

class TorchGroup final : public Group {
 public:
  TorchGroup(Membership member, milliseconds timeout)
      : member_(std::move(member)),
        timeout_(timeout),
        store_(await_ranks(current_store(member_, timeout), member_, timeout)),
        gloo_(gloo_backend(store_, member_, timeout)) {}
  ~TorchGroup() override {
    // An orderly shutdown would wait for peers that may be dead.
    if (nccl_) nccl_->abort();
  }

  Wait start_all_reduce(const Tensor& tensor, Reduction reduction) override {
    constexpr c10d::ReduceOp::RedOpType operations[] = {c10d::ReduceOp::SUM, c10d::ReduceOp::MIN,
                                                        c10d::ReduceOp::MAX};
    c10d::AllreduceOptions options;
    options.reduceOp = operations[static_cast<size_t>(reduction)];
    Tensors tensors{tensor};
    return [work = backend_for(tensor).allreduce(tensors, options)] { work->wait(); };
  }

  void broadcast(const Tensor& tensor, int root) override {
    c10d::BroadcastOptions options;
    options.rootRank = root;
    Tensors tensors{tensor};
    backend_for(tensor).broadcast(tensors, options)->wait();
  }

  void all_gather(const Tensor& all, const Tensor& own) override {
    std::vector<Tensors> outputs{all.unbind()};
    Tensors inputs{own};
    backend_for(own).allgather(outputs, inputs)->wait();
  }

 private:
  // Without NCCL, Gloo takes CUDA tensors by way of the host's memory.
  c10d::Backend& backend_for([[maybe_unused]] const Tensor& tensor) {
#ifdef USE_C10D_NCCL
    if (tensor.is_cuda()) {
      if (!nccl_) nccl_ = nccl_backend(store_, member_, timeout_, tensor.device());
      return *nccl_;
    }
#endif
    return *gloo_;
  }

  Membership member_;
  milliseconds timeout_;
  StorePointer store_;
  BackendPointer gloo_, nccl_;
};

}  // namespace

std::unique_ptr<Group> connect_group(const Membership& member, milliseconds timeout) {
  const PipeSignalBlock block;
  try {
    return std::make_unique<TorchGroup>(member, timeout);
  } catch (const c10::DistError& error) {
    fail("cannot meet the other ranks at ", member.address, ":", member.port, ": ",
         first_line_of(error));
  }
}

}  // namespace kiln::train

#else

std::unique_ptr<kiln::train::Group> kiln::train::connect_group(const Membership&,
                                                               std::chrono::milliseconds) {
  fail("this build has no Gloo: install a PyTorch with torch.distributed, and build Kiln again");
}

#endif
