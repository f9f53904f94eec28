// Python's pickle format, protocols 2 to 5, read as plain data: a call is recorded, never made.
// libtorch's own unpickler trusts its input, and cannot read an OrderedDict's attributes.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::io {

inline constexpr size_t max_pickle_steps = 1 << 22;

// One unpickled value. Values can be shared, and can even contain themselves.
struct Pickled {
  enum class Type { other, integer, text, sequence, dictionary, global, call, persistent };

  Type type = Type::other;
  int64_t integer = 0;
  // A global is "module.name".
  std::string_view text;
  // A dictionary's keys and values alternate. A call has its global and its sequence of arguments,
  // and a persistent reference has its id. An object of any class that is given keys or items, as a
  // defaultdict or a deque is, counts as a dictionary or a sequence. Attributes are not kept.
  std::vector<const Pickled*> items;
};

class Pickle {
 public:
  // Reads the pickle that `bytes` start with. They must outlive this.
  explicit Pickle(std::string_view bytes);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const Pickled& root() const { return *root_; }
  // Every value, whether or not the root leads to it.
  const std::deque<Pickled>& values() const { return values_; }
  // The length of the pickle, in bytes.
  size_t size() const { return size_; }

 private:
  class Machine;

  std::deque<Pickled> values_;
  std::deque<std::string> names_;
  const Pickled* root_ = nullptr;
  size_t size_ = 0;
};

}  // namespace kiln::io
