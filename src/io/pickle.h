// Python's pickle format, protocols 2 to 5, read as plain data: a call is recorded, never made.
// libtorch's own unpickler trusts its input, and cannot read an OrderedDict's attributes.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::io {

inline constexpr size_t max_pickle_steps = 1 << 22;

// Values can be shared, and can even hold themselves.
struct Pickled {
  enum class Type { other, integer, text, sequence, dictionary, global, call, persistent };

  Type type = Type::other;
  int64_t integer = 0;
  // A global is "module.name".
  std::string_view text;
  // A dictionary's keys and values alternate. A call has its global and its sequence of arguments,
  // and a persistent reference has its id.
  std::vector<const Pickled*> items;
};

class Pickle {
 public:
  // `bytes` must outlive this. `check_global` fails for a name that is not allowed.
  Pickle(std::string_view bytes, std::function<void(std::string_view)> check_global);
  Pickle(const Pickle&) = delete;
  Pickle& operator=(const Pickle&) = delete;

  const Pickled& root() const { return *root_; }

 private:
  class Machine;

  std::deque<Pickled> values_;
  std::deque<std::string> names_;
  const Pickled* root_ = nullptr;
};

}  // namespace kiln::io
