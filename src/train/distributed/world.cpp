#include "train/distributed/world.h"

#include "base/error.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"
#include "tensor/messages.h"

namespace kiln::train {
namespace {

Tensor bytes_over(void* memory, size_t count) {
  return at::from_blob(memory, {static_cast<int64_t>(count)}, at::kByte);
}

// Gloo knows few dtypes, and needs none to move bytes.
Tensor bytes_of(const Tensor& contiguous) {
  return contiguous.as_strided({contiguous.numel()}, {1}).view(at::kByte);
}

Tensor dense_copy(const Tensor& tensor, double copies = 1) {
  if (tensor.layout() != at::kStrided) fail("the tensor must be dense");
  check_fits_in_memory(copies * static_cast<double>(tensor.nbytes()), "the result");
  return at::empty(tensor.sizes(), tensor.options()).copy_(tensor.detach());
}

}  // namespace

struct World::Note {
  Note() = default;
  Note(std::string_view words, Numbers own, bool failed)
      : topic(fingerprint(words)), has_failed(failed), numbers(own) {
    words.copy(start.data(), start.size());
  }
  std::string_view words() const { return {start.data(), strnlen(start.data(), start.size())}; }

  uint64_t topic = 0, has_failed = 0;
  Numbers numbers{};
  std::array<char, 464> start{};
};

std::string tensor_summary(const Tensor& tensor) {
  if (!tensor.defined()) return "undefined";
  return text(tensor::shape_text(tensor.sizes()), " ", tensor::dtype_of(tensor.scalar_type()).name,
              " on ", c10::DeviceTypeName(tensor.device().type(), true));
}

World::World(Membership member, std::chrono::milliseconds timeout) : member_(std::move(member)) {
  if (is_alone()) return;
  group_ = connect_group(member_, timeout);
  barrier("join");  // or rank 0 could exit while others still need its store
}

WorldPointer& World::current() {
  // Never destroyed: at exit, what Gloo's threads use may have gone first.
  static auto* const world = new WorldPointer(std::make_shared<World>());
  return *world;
}

void World::close(std::string reason) {
  if (group_) why_closed_ = std::move(reason);
  group_.reset();
}

void World::transfer(c10::function_ref<void(Group&)> move) {
  if (is_alone()) return;
  if (group_) {
    try {
      return move(*group_);
    } catch (const std::exception& error) {
      std::string reason = first_line_of(error);
      // Gloo starts with its own file and line, and ends with advice.
      if (reason.starts_with('[')) reason.erase(0, reason.find("] ") + 2);
      close(text("lost contact with another rank (", reason.substr(0, reason.find(". ")),
                 "); every rank must join again"));
    }
  }
  fail(why_closed_);
}

std::vector<World::Note> World::exchange(const Note& own) {
  std::vector<Note> notes(size(), own);
  transfer([&](Group& group) {
    // Gloo's threads may outlive a failure, so they are given memory that tensors own.
    const Tensor all = at::empty({size(), sizeof(Note)}, at::kByte);
    group.all_gather(all, bytes_over(notes.data(), sizeof(Note)).clone());
    std::memcpy(notes.data(), all.const_data_ptr(), all.nbytes());
  });
  return notes;
}

void World::run_collectively(c10::function_ref<void()> work) {
  if (is_alone()) return work();
  all_know_of_failure_ = false;
  try {
    work();
  } catch (const std::exception& error) {
    if (group_ && !std::exchange(all_know_of_failure_, true)) {
      try {
        exchange(Note(first_line_of(error), {}, true));
      } catch (const Error&) {
        close(why_closed_);  // The first error says more, and the next call will report this one.
      }
    }
    throw;
  }
}

std::vector<World::Numbers> World::barrier(std::string_view what, Numbers own) {
  if (is_alone()) return {own};
  const std::vector<Note> notes = exchange(Note(what, own, false));
  all_know_of_failure_ = true;
  for (int rank = 0; rank < size(); ++rank) {
    if (notes[rank].has_failed) fail("rank ", rank, " failed: ", notes[rank].words());
  }
  std::vector<Numbers> numbers(size());
  for (int rank = 0; rank < size(); ++rank) {
    numbers[rank] = notes[rank].numbers;
    if (notes[rank].topic == notes[0].topic) continue;
    fail("the ranks disagree: rank 0 is at ", notes[0].words(), ", and rank ", rank, " at ",
         notes[rank].words());
  }
  all_know_of_failure_ = false;
  return numbers;
}

bool World::any(std::string_view what, bool own) {
  return std::ranges::any_of(barrier(what, {own ? 1.0 : 0.0}),
                             [](const Numbers& numbers) { return numbers[0] != 0; });
}

std::vector<std::string> World::gather(std::string_view what, const std::string& own) {
  const std::vector<Numbers> lengths = barrier(what, {static_cast<double>(own.size())});
  const auto longest = static_cast<int64_t>(std::ranges::max(lengths)[0]);
  std::vector<std::string> parts(size());
  parts[rank()] = own;
  if (longest == 0) return parts;
  transfer([&](Group& group) {
    tensor::check_dense_fits({2, size(), longest}, at::kByte);
    const Tensor padded = at::zeros({longest}, at::kByte);
    std::memcpy(padded.data_ptr(), own.data(), own.size());
    const Tensor all = at::empty({size(), longest}, at::kByte);
    group.all_gather(all, padded);
    for (int rank = 0; rank < size(); ++rank) {
      parts[rank].assign(static_cast<const char*>(all.const_data_ptr()) + rank * longest,
                         static_cast<size_t>(lengths[rank][0]));
    }
  });
  return parts;
}

std::string World::broadcast_bytes(std::string_view what, std::string own) {
  own.resize(static_cast<size_t>(barrier(what, {static_cast<double>(own.size())})[0][0]));
  if (own.empty()) return own;
  const Tensor bytes = broadcast(bytes_over(own.data(), own.size()), 0, what);
  std::memcpy(own.data(), bytes.const_data_ptr(), own.size());
  return own;
}

void World::agree(std::string_view what, const std::vector<std::string>& lines) {
  const std::vector<std::string> all = gather(what, joined(lines, "\n"));
  for (int rank = 1; rank < size(); ++rank) {
    if (all[rank] == all[0]) continue;
    const size_t common = std::ranges::mismatch(all[0], all[rank]).in1 - all[0].begin();
    const size_t start = std::string_view(all[0]).substr(0, common).rfind('\n') + 1;
    const auto line = [&](const std::string& whole) {
      constexpr size_t longest = 300;
      const std::string rest = whole.substr(start, longest);
      return rest.empty() ? "nothing" : rest.substr(0, rest.find('\n'));
    };
    all_know_of_failure_ = true;
    fail("the ranks disagree on ", what, ": rank 0 has ", line(all[0]), ", and rank ", rank,
         " has ", line(all[rank]));
  }
}

Tensor World::all_reduce(const Tensor& tensor, Reduction reduction) {
  constexpr const char* names[] = {"sum", "min", "max"};
  const bool adds = reduction == Reduction::sum;
  if (tensor.is_complex() && !adds) fail("complex numbers have no minimum or maximum");
  const bool is_integer = at::isIntegralType(tensor.scalar_type(), true);
  Tensor result = dense_copy(tensor, 2);
  if (is_integer) result = tensor::cast(result, at::kLong);
  const at::Scalar null = is_integer ? at::Scalar(INT64_MIN) : at::Scalar(NAN);
  const Tensor nulls = (is_integer ? result.eq(null) : result.isnan()).to(at::kByte);
  const bool has_nulls = any(
      text("allreduce (", names[static_cast<size_t>(reduction)], ") of ", tensor_summary(tensor)),
      nulls.any().item<bool>());
  transfer([&](Group& group) {
    if (result.numel() == 0) return;
    group.start_all_reduce(result.is_complex() ? at::view_as_real(result) : result, reduction)();
    if (!has_nulls) return;
    group.start_all_reduce(nulls, Reduction::max)();
    result.masked_fill_(nulls.to(at::kBool), null);
  });
  return adds ? result : tensor::cast(result, tensor.scalar_type());
}

Tensor World::broadcast(const Tensor& tensor, int root, std::string_view what) {
  Tensor result = dense_copy(tensor);
  barrier(text(what, " from rank ", root, " of ", tensor_summary(tensor)));
  if (result.numel() > 0) transfer([&](Group& group) { group.broadcast(bytes_of(result), root); });
  return result;
}

Tensor World::all_gather(const Tensor& tensor) {
  const Tensor own = dense_copy(tensor, size() + 1);
  Tensor all = at::stack(Tensors(size(), own));
  barrier("allgather of " + tensor_summary(tensor));
  if (own.numel() == 0) return all;
  transfer(
      [&](Group& group) { group.all_gather(bytes_of(all).view({size(), -1}), bytes_of(own)); });
  return all;
}

}  // namespace kiln::train
