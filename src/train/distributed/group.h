// c10d's process groups, behind an interface that needs none of its headers. Nothing here checks
// that the ranks agree, and Gloo ends the process if their sizes do not: use World.
#pragma once

#include <chrono>

#include "tensor/aten.h"

namespace kiln::train {

enum class Reduction { sum, min, max };

// A process's rank in a job, and the address at which it finds the other ranks.
struct Membership {
  // Reads torchrun's environment variables. If they are not set, the job is a single process.
  static Membership from_environment();

  int rank = 0, size = 1, local_rank = 0;
  std::string address;
  int port = 0;
  bool launcher_has_store = false;
};

// Tensors must be contiguous, and are changed in place.
class Group {
 public:
  using Wait = std::function<void()>;

  virtual ~Group() = default;
  virtual Wait start_all_reduce(const Tensor& tensor, Reduction reduction) = 0;
  virtual void broadcast(const Tensor& tensor, int root) = 0;
  // `all` has a row for each rank.
  virtual void all_gather(const Tensor& all, const Tensor& own) = 0;
};

// Returns once every rank has connected.
std::unique_ptr<Group> connect_group(const Membership& member, std::chrono::milliseconds timeout);

}  // namespace kiln::train
