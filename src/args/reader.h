// Reads the argument list of a hand-written function from left to right.
#pragma once

#include "args/codec.h"
#include "k/items.h"

namespace kiln::args {

class Reader {
 public:
  Reader(k::Items items, Objects& objects) : items_(std::move(items)), objects_(objects) {}
  Reader(View list, Objects& objects) : Reader(k::Items(list), objects) {}

  size_t remaining() const { return end_ - next_; }
  bool done() const { return remaining() == 0; }

  // The next argument, unconverted. `peek` does not consume it.
  View peek(std::string_view name) const;
  View next(std::string_view name);
  // Takes the final argument off the end. `peek_last` leaves it in place.
  View peek_last() const { return items_[end_ - 1]; }
  View last() { return items_[--end_]; }
  // Takes all that is left.
  Views rest();

  template <class T>
  T need(std::string_view name) {
    return read<T>(next(name), name, objects_);
  }

  // Takes the next argument only if it is a T.
  template <class T>
  std::optional<T> maybe() {
    if (done()) return std::nullopt;
    auto item = Codec<T>::read(items_[next_], objects_);
    if (item) ++next_;
    return item;
  }

  // Takes the next argument only if it is the index or the name of a dimension.
  std::optional<int64_t> maybe_dimension();

  // Fails if an argument is left over. Call it before changing anything.
  void finish() const;

 private:
  k::Items items_;
  Objects& objects_;
  size_t next_ = 0;
  size_t end_ = items_.size();
};

[[noreturn]] void fail_unexpected(size_t index, View argument, Objects& objects);

}  // namespace kiln::args
