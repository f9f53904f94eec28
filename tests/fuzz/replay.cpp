// Stands in for libFuzzer, which g++ lacks: gives a target its seeds, then seeded mutations of
// them.
//
// Usage: replay_TARGET FOLDER MUTATIONS SEED, where seeds.py has filled FOLDER. Each input is first
// written to FOLDER/input, so that a fault leaves it there. `replay_TARGET FILE` repeats one.
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <random>
#include <set>
#include <string>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size);

namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

std::string contents(const fs::path& path) {
  std::string bytes(fs::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

Strings seeds_in(const fs::path& folder) {
  const std::set<fs::path> paths(fs::directory_iterator(folder), {});
  Strings seeds;
  std::ranges::transform(paths, std::back_inserter(seeds), contents);
  return seeds;
}

// Each line is a word between quotes, with every byte as \xHH.
Strings words_in(const fs::path& path) {
  Strings words;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::string& word = words.emplace_back();
    for (size_t i = 3; i < line.size(); i += 4)
      word += static_cast<char>(std::stoi(line.substr(i, 2), nullptr, 16));
  }
  return words;
}

// Most changes keep the length, since a reader soon refuses a file whose parts have shifted.
std::string mutated(const Strings& seeds, const Strings& words, std::mt19937_64& random) {
  const auto below = [&](size_t bound) { return random() % bound; };
  std::string input = seeds[below(seeds.size())];
  for (size_t changes = 1 + below(2); changes > 0 && !input.empty(); --changes) {
    const size_t place = below(input.size());
    const std::string& word = words[below(words.size())];
    switch (below(10)) {
      case 0:
        input.resize(place);
        break;
      case 1:
        input.erase(place, 1 + below(8));
        break;
      case 2:
        input.insert(place, word);
        break;
      case 3:
      case 4:
        input.replace(place, word.size(), word);
        break;
      case 5:
        input[place] = static_cast<char>(random());
        break;
      case 6:
      case 7:
        input[place] = static_cast<char>(input[place] ^ (1 << below(8)));
        break;
      default:
        input[place] = static_cast<char>(input[place] + (below(2) ? 1 : -1));
    }
  }
  return input;
}

// The copy has no room to spare, so that the sanitizer sees a read of one byte too many.
void run(const std::string& input) {
  const std::vector<uint8_t> exact(input.begin(), input.end());
  LLVMFuzzerTestOneInput(exact.data(), exact.size());
}

void replay(const fs::path& folder, int64_t mutations, uint64_t seed) {
  const Strings seeds = seeds_in(folder / "seeds"), words = words_in(folder / "words");
  if (seeds.empty() || words.empty()) throw std::runtime_error("there are no seeds or no words");
  const auto keep_and_run = [&](const std::string& input) {
    fs::remove(folder / "input");  // ext4 writes a file to disk when it is truncated and closed
    std::ofstream(folder / "input", std::ios::binary) << input;
    run(input);
  };
  std::ranges::for_each(seeds, keep_and_run);
  std::mt19937_64 random(seed);
  for (int64_t i = 0; i < mutations; ++i) keep_and_run(mutated(seeds, words, random));
  fs::remove(folder / "input");
  std::cout << seeds.size() << " seeds and " << mutations << " mutations\n";
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception is a fault, and must end the process
int main(int count, char** arguments) {
  if (count == 2) {
    run(contents(arguments[1]));
  } else if (count == 4) {
    replay(arguments[1], std::stoll(arguments[2]), std::stoull(arguments[3]));
  } else {
    std::cerr << "usage: " << arguments[0] << " FILE, or FOLDER MUTATIONS SEED\n";
    return 2;
  }
}
