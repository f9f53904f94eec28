// Bytes that have been read from a socket or a file, and not yet used.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "core/value.h"

namespace q {

class ByteQueue {
 public:
  std::string_view bytes() const { return {block_.get() + start_, end_ - start_}; }
  size_t size() const { return end_ - start_; }

  // Space for at least `least` more bytes. After writing to it, call `add` with the count.
  std::span<char> room(size_t least = usual_bytes / 2) {
    if (capacity_ - end_ < least && start_ > 0) {
      std::memmove(block_.get(), block_.get() + start_, size());
      end_ -= std::exchange(start_, 0);
    }
    if (capacity_ - end_ < least) enlarge(std::max({end_ + least, capacity_ * 2, usual_bytes}));
    return {block_.get() + end_, capacity_ - end_};
  }

  void add(size_t count) { end_ += count; }

  void remove(size_t count) noexcept {
    start_ += count;
    if (start_ < end_) return;
    start_ = end_ = 0;
    if (capacity_ <= most_kept_bytes) return;
    block_.reset();
    capacity_ = 0;
  }

 private:
  static constexpr size_t usual_bytes = size_t{128} << 10, most_kept_bytes = size_t{16} << 20;

  struct Free {
    void operator()(char* block) const { std::free(block); }
  };

  // Unlike a std::vector, realloc neither clears the new bytes nor copies a large block.
  void enlarge(size_t capacity) {
    check_room(static_cast<Count>(capacity), 1);
    char* old = block_.release();
    auto* moved = static_cast<char*>(std::realloc(old, capacity));
    block_.reset(moved ? moved : old);
    if (!moved) fail("wsfull");
    capacity_ = capacity;
  }

  std::unique_ptr<char, Free> block_;
  size_t start_ = 0, end_ = 0, capacity_ = 0;
};

}  // namespace q
