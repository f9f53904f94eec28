// The processes of one job, and what they do together.
//
// Every exchange opens with a meeting, at which each rank hands all the others a note of one fixed
// size that says what it is about to do. So ranks that disagree find out before any data moves, and
// a rank that has failed can say so at whichever meeting the others come to next. Either is an
// error on every rank, and leaves the world usable. Losing a peer closes it.
#pragma once

#include "base/hash.h"
#include "train/distributed/group.h"

namespace kiln::train {

class World {
 public:
  using Numbers = std::array<double, 4>;

  World() = default;
  World(Membership member, std::chrono::milliseconds timeout);

  // A world of one unless another has been joined. The caller must hold the lock on objects.
  static std::shared_ptr<World>& current();

  int rank() const { return member_.rank; }
  int size() const { return member_.size; }
  int local_rank() const { return member_.local_rank; }
  bool is_alone() const { return size() == 1; }
  bool leads() const { return rank() == 0; }
  bool is_connected() const { return group_ != nullptr; }
  // Any later exchange fails with this reason, and the other ranks lose this one.
  void close(std::string reason);

  // Runs what all the ranks do at once. If it fails here, the others fail at their next meeting, so
  // nothing that can fail should follow its last.
  void together(c10::function_ref<void()> work);

  // Waits for all the ranks, and gives the numbers of each. `what` completes "rank 1 is at".
  std::vector<Numbers> meet(std::string_view what, Numbers own = {});
  bool any(std::string_view what, bool own);
  // Each rank's bytes, or one rank's, of any length.
  std::vector<std::string> gather(std::string_view what, const std::string& own);
  std::string leaders(std::string_view what, std::string own);
  // Fails, showing the first line that differs, unless all the ranks have the same.
  void agree(std::string_view what, const std::vector<std::string>& lines);

  // These give new tensors. A null on any rank reduces to a null, and integers add up as longs.
  Tensor all_reduce(const Tensor& tensor, Reduction reduction);
  Tensor broadcast(const Tensor& tensor, int root, std::string_view what = "broadcast");
  Tensor all_gather(const Tensor& tensor);

  // For moving data after a meeting has settled the sizes. A failure closes the world.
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

// "2 x 3 float on cpu"
std::string tensor_summary(const Tensor& tensor);

}  // namespace kiln::train
