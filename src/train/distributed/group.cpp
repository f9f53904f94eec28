#include "train/distributed/group.h"

#include "k/error.h"
#include "tensor/messages.h"

#ifdef USE_C10D_GLOO

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>
#ifdef USE_C10D_NCCL
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
#endif

namespace kiln::train {
namespace {

using std::chrono::milliseconds;
using StorePointer = c10::intrusive_ptr<c10d::Store>;
using BackendPointer = c10::intrusive_ptr<c10d::Backend>;

// Writing to a dead peer raises SIGPIPE in the thread that wrote. Threads that start meanwhile
// inherit the block for good, so the host's handlers need not change.
class PipeSignalBlock {
 public:
  PipeSignalBlock() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
  }
  ~PipeSignalBlock() {
    if (sigismember(&before_, SIGPIPE) == 1) return;
    const timespec at_once{};
    sigtimedwait(&pipe_, nullptr, &at_once);
    pthread_sigmask(SIG_UNBLOCK, &pipe_, nullptr);
  }
  PipeSignalBlock(const PipeSignalBlock&) = delete;
  PipeSignalBlock& operator=(const PipeSignalBlock&) = delete;

 private:
  sigset_t pipe_{}, before_{};
};

// Set if the job is confined to this machine, and so should listen nowhere else.
std::optional<std::string> loopback_address(const Membership& member) {
  if (member.address == "localhost") return "127.0.0.1";
  in_addr address{};
  const bool is_numeric = inet_pton(AF_INET, member.address.c_str(), &address) == 1;
  if (is_numeric && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET) return member.address;
  return std::nullopt;
}

// Left to itself, the store listens on every interface. It takes this socket over.
int bound_socket(const std::string& host, int port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
  inet_pton(AF_INET, host.c_str(), &address.sin_addr);
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      listen(listener, SOMAXCONN) == 0) {
    return listener;
  }
  const std::string reason = std::strerror(errno);
  close(listener);
  fail("cannot listen on ", host, ":", port, ": ", reason);
}

StorePointer open_store(const Membership& member, milliseconds timeout) {
  c10d::TCPStoreOptions options;
  options.port = member.port;
  options.isServer = member.rank == 0 && !member.launcher_has_store;
  options.waitWorkers = false;
  options.timeout = timeout;
  const auto loopback = loopback_address(member);
  if (options.isServer && loopback) options.masterListenFd = bound_socket(*loopback, member.port);
  return c10::make_intrusive<c10d::TCPStore>(loopback.value_or(member.address), options);
}

// A part of the store that no earlier group has used. A launcher's store outlives groups. Rank 0's
// goes with its group, so one that already knows this rank is about to be replaced.
StorePointer fresh_store(const Membership& member, milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  const std::string attempt = text("kiln/", member.restarts, "/");
  while (std::chrono::steady_clock::now() < deadline) {
    const StorePointer store = open_store(member, timeout);
    try {
      const int64_t visit = store->add(text(attempt, "visits/", member.rank), 1);
      if (visit == 1 || member.launcher_has_store) {
        return c10::make_intrusive<c10d::PrefixStore>(text(attempt, visit), store);
      }
    } catch (const c10::DistNetworkError&) {
      if (member.launcher_has_store) throw;
    }
    std::this_thread::sleep_for(milliseconds(100));
  }
  fail("rank ", member.rank, " is taken, or rank 0 has not left its earlier world");
}

void await_ranks(c10d::Store& store, const Membership& member) {
  store.set(text("size/", member.rank), text(member.size));
  for (int rank = 0; rank < member.size; ++rank) {
    std::string size;
    try {
      size = store.get_to_str(text("size/", rank));
    } catch (const c10::DistStoreError&) {
      fail("rank ", rank, " did not join within the timeout");
    }
    if (size == text(member.size)) continue;
    fail("WORLD_SIZE is ", member.size, " here, and ", size, " on rank ", rank);
  }
}

BackendPointer gloo_backend(const StorePointer& store, const Membership& member,
                            milliseconds timeout) {
  using Gloo = c10d::ProcessGroupGloo;
  const auto loopback = loopback_address(member);
  const auto options =
      loopback ? Gloo::Options::create(timeout) : Gloo::Options::create_default(timeout);
  if (loopback) options->devices.push_back(Gloo::createDeviceForHostname(*loopback));
  return c10::make_intrusive<Gloo>(c10::make_intrusive<c10d::PrefixStore>("gloo", store),
                                   member.rank, member.size, options);
}

#ifdef USE_C10D_NCCL
BackendPointer nccl_backend(const StorePointer& store, const Membership& member,
                            milliseconds timeout) {
  // By default a watchdog ends the process when a peer is lost. Only these turn that into an error.
  setenv("TORCH_NCCL_BLOCKING_WAIT", "1", 1);
  setenv("TORCH_NCCL_ASYNC_ERROR_HANDLING", "0", 1);
  setenv("TORCH_NCCL_ENABLE_MONITORING", "0", 1);
  if (loopback_address(member)) setenv("NCCL_SOCKET_IFNAME", "lo", 0);
  const auto options = c10d::ProcessGroupNCCL::Options::create();
  options->timeout = timeout;
  return c10::make_intrusive<c10d::ProcessGroupNCCL>(
      c10::make_intrusive<c10d::PrefixStore>("nccl", store), member.rank, member.size, options);
}
#endif

class TorchGroup final : public Group {
 public:
  TorchGroup(Membership member, milliseconds timeout)
      : member_(std::move(member)), timeout_(timeout), store_(fresh_store(member_, timeout)) {
    await_ranks(*store_, member_);
    gloo_ = gloo_backend(store_, member_, timeout_);
  }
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
      if (!nccl_) nccl_ = nccl_backend(store_, member_, timeout_);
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
  fail("this libtorch has no Gloo: install a PyTorch with torch.distributed, and build Kiln again");
}

#endif
