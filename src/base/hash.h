// Hashing. The standard library hashes an integer to itself and c10 combines hashes by adding, so
// with either of them, keys such as (symbol, date) collide by the thousand.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <random>
#include <span>
#include <string_view>

namespace kiln {

// Hashes must be the same on every machine and in every release, since checkpoints store them.
class Hasher {
 public:
  explicit Hasher(uint64_t seed = 0) : state_(seed) {}

  // Each bit of the word reaches every bit of the state. The constants are SplitMix64's.
  Hasher& add(uint64_t word) {
    uint64_t mixed = (state_ + 0x9e3779b97f4a7c15) ^ word;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    state_ = mixed ^ (mixed >> 31);
    return *this;
  }

  Hasher& add(std::string_view bytes) {
    add(bytes.size());
    uint64_t word = 0;
    for (; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
      std::memcpy(&word, bytes.data(), sizeof word);
      add(word);
    }
    if (bytes.empty()) return *this;
    word = 0;
    std::memcpy(&word, bytes.data(), bytes.size());
    return add(word);
  }

  Hasher& add(const void* bytes, size_t count) {
    return add(std::string_view(static_cast<const char*>(bytes), count));
  }

  uint64_t result() const { return state_; }

 private:
  uint64_t state_;
};

inline uint64_t fingerprint(std::string_view bytes) { return Hasher().add(bytes).result(); }

// The hash for maps whose keys come from users' data. Each process draws a new seed, so that no
// data set collides on every run. Nothing may depend on the order of such a map.
struct DataHash {
  size_t operator()(int64_t key) const { return Hasher(seed).add(key).result(); }
  size_t operator()(const char* symbol) const { return (*this)(std::bit_cast<int64_t>(symbol)); }
  size_t operator()(const std::pair<int32_t, int64_t>& key) const {
    return Hasher(seed).add(key.first).add(key.second).result();
  }
  size_t operator()(std::span<const int64_t> parts) const {
    Hasher hasher(seed);
    for (const int64_t part : parts) hasher.add(part);
    return hasher.result();
  }

  static inline const uint64_t seed = std::random_device()();
};

}  // namespace kiln
