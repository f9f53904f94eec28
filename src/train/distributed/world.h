// The processes (ranks) of one distributed job, and their collective operations.
//
// Every collective starts with a barrier, at which the ranks all-gather a fixed-size note that says
// what each is about to do. So ranks that disagree find out before any data moves, and a rank that
// has failed can report it at whichever barrier the others reach next. Both cases are an error on
// every rank, and leave the world usable. Losing a peer closes the world.
#pragma once

#include "base/hash.h"
#include "train/distributed/group.h"

namespace kiln::train {

class World {
 public:
  using Numbers = std::array<double, 4>;

  World() = default;
  World(Membership member, std::chrono::milliseconds timeout);

  // The world that this process has joined, or else a world of this process alone. The caller must
  // hold the lock on objects (api/lock.h).
  static std::shared_ptr<World>& current();

  int rank() const { return member_.rank; }
  int size() const { return member_.size; }
  int local_rank() const { return member_.local_rank; }
  bool is_alone() const { return size() == 1; }
  bool is_root() const { return rank() == 0; }
  bool is_connected() const { return group_ != nullptr; }
  // Disconnects. Any later collective fails with `reason`, and the other ranks lose contact.
  void close(std::string reason);

  // Runs `work`, which every rank must run. If it throws on this rank, the others fail at their
  // next barrier, so nothing that can fail should follow the last barrier in `work`.
  void run_collectively(c10::function_ref<void()> work);

  // Waits for all the ranks, and returns each rank's `own`. `what` names the barrier: it must be
  // the same on every rank, and completes "rank 1 is at" in errors.
  std::vector<Numbers> barrier(std::string_view what, Numbers own = {});
  bool any(std::string_view what, bool own);
  // An all-gather of each rank's bytes, and a broadcast of rank 0's. The lengths may differ.
  std::vector<std::string> gather(std::string_view what, const std::string& own);
  std::string broadcast_bytes(std::string_view what, std::string own);
  // Fails, showing the first line that differs, unless all the ranks have the same lines.
  void agree(std::string_view what, const std::vector<std::string>& lines);

  // These return new tensors. In all_reduce a null on any rank gives a null, and integers are
  // summed as longs.
  Tensor all_reduce(const Tensor& tensor, Reduction reduction);
  Tensor broadcast(const Tensor& tensor, int root, std::string_view what = "broadcast");
  Tensor all_gather(const Tensor& tensor);

  // Moves data, once a barrier has shown that the sizes agree. A failure closes the world.
  void transfer(c10::function_ref<void(Group&)> move);

 private:
  struct Note;
  std::vector<Note> exchange(const Note& own);

  Membership member_;
  std::unique_ptr<Group> group_;
  std::string why_closed_;
  bool all_know_of_failure_ = false;
};

using WorldPointer = std::shared_ptr<World>;

// Describes a tensor, as in "2 x 3 float on cpu".
std::string tensor_summary(const Tensor& tensor);

}  // namespace kiln::train
