// Times single calls of a peer, with its inputs and outputs allocated ahead where it allows that.
// A peer's program is run as: PROGRAM STEM SECONDS. It reads its model and STEM.inputs, and writes
// STEM.outputs, STEM.times and STEM.clock. A model's further inputs start as zeros. If they are
// floats they are state, which its further outputs replace.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>
#include <string>
#include <vector>

namespace bench {

using Clock = std::chrono::steady_clock;

inline int64_t nanoseconds_since(Clock::time_point start) {
  return std::chrono::nanoseconds(Clock::now() - start).count();
}

inline std::vector<float> read_floats(const std::string& path) {
  std::vector<float> items(std::filesystem::file_size(path) / sizeof(float));
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file.read(reinterpret_cast<char*>(items.data()), std::span(items).size_bytes());
  return items;
}

template <class T>
void write_items(const std::string& path, const std::vector<T>& items) {
  std::ofstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.write(reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes());
}

// A Peer is made from the stem. It has `run()`, `output(i)`, and `float_inputs`, a list of spans.
template <class Peer>
void measure(const std::string& stem, double seconds) {
  Peer peer(stem);
  const std::vector<float> inputs = read_floats(stem + ".inputs");
  const std::span<float> given = peer.float_inputs[0];
  const auto time_call = [&](size_t first) {
    std::copy_n(&inputs[first], given.size(), given.begin());
    const auto start = Clock::now();
    peer.run();
    const int64_t time = nanoseconds_since(start);
    for (size_t i = 1; i < peer.float_inputs.size(); ++i) {
      std::ranges::copy(peer.output(i), peer.float_inputs[i].begin());
    }
    return time;
  };

  std::vector<float> outputs;
  for (size_t first = 0; first < inputs.size(); first += given.size()) {
    time_call(first);
    std::ranges::copy(peer.output(0), std::back_inserter(outputs));
  }
  std::vector<int64_t> times, clock(1000);
  const auto start = Clock::now();
  for (size_t first = 0; nanoseconds_since(start) < seconds * 1e9; first += given.size()) {
    times.push_back(time_call(first % inputs.size()));
  }
  std::ranges::generate(clock, [] { return nanoseconds_since(Clock::now()); });
  write_items(stem + ".outputs", outputs);
  write_items(stem + ".times", times);
  write_items(stem + ".clock", clock);
}

template <class Peer>
int run_peer(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("usage: PROGRAM STEM SECONDS");
  measure<Peer>(arguments[1], std::stod(arguments[2]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace bench
