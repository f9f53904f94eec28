#include "plan/file.h"

#include <cstring>

#include "plan/saved_network.h"
#include "plan/saved_state.h"

namespace kiln::plan {
namespace {

// Raise this when an older Kiln would misread a new file, and add such a file to
// tests/io/formats.
constexpr uint64_t format_version = 1;
constexpr size_t header_bytes = plan_file_mark.size() + sizeof format_version;
// The checksum is a Hasher's, which is given the file in blocks of this size.
constexpr size_t block_bytes = 1 << 20;

class BlockWriter {
 public:
  explicit BlockWriter(Replacement& file) : file_(file) {}

  void append(std::string_view bytes) {
    while (!bytes.empty()) {
      const size_t count = std::min(bytes.size(), block_bytes - block_.size());
      block_.append(bytes.substr(0, count));
      bytes.remove_prefix(count);
      if (block_.size() == block_bytes) flush();
    }
  }

  void finish() {
    if (!block_.empty()) flush();
    const uint64_t checksum = hasher_.result();
    file_.write(offset_, {reinterpret_cast<const char*>(&checksum), sizeof checksum});
  }

 private:
  void flush() {
    hasher_.add(block_);
    file_.write(offset_, block_);
    offset_ += block_.size();
    block_.clear();
  }

  Replacement& file_;
  Hasher hasher_;
  std::string block_;
  uint64_t offset_ = 0;
};

// Reads a file up to `end`.
class BlockReader {
 public:
  BlockReader(const InputFile& file, uint64_t start, uint64_t end)
      : file_(file), offset_(start), end_(end) {}

  // Empty at the end.
  std::string_view next_block() {
    block_.resize(std::min<uint64_t>(block_bytes, end_ - offset_));
    file_.read(offset_, block_.data(), block_.size());
    offset_ += block_.size();
    return block_;
  }

  // At least `count` bytes must remain.
  void read(void* target, size_t count) {
    for (size_t done = 0; done < count;) {
      if (unread_.empty()) unread_ = next_block();
      const size_t copied = unread_.copy(static_cast<char*>(target) + done, count - done);
      unread_.remove_prefix(copied);
      done += copied;
    }
  }

 private:
  const InputFile& file_;
  uint64_t offset_, end_;
  std::string block_;
  std::string_view unread_;
};

bool has_mark(const InputFile& file) {
  std::string start(std::min<uint64_t>(file.size(), plan_file_mark.size()), '\0');
  file.read(0, start.data(), start.size());
  return start == plan_file_mark;
}

uint64_t word_at(const InputFile& file, uint64_t offset) {
  uint64_t word = 0;
  file.read(offset, &word, sizeof word);
  return word;
}

// Checks the magic bytes, version and checksum, and returns the checksum's offset.
uint64_t check_whole(const InputFile& file) {
  if (!has_mark(file)) fail("it is not a plan: compile the model, and save what that gives");
  if (file.size() < header_bytes + sizeof(uint64_t)) fail("it is cut short");
  const uint64_t version = word_at(file, plan_file_mark.size());
  if (version != format_version) {
    fail("it is damaged, or from a newer Kiln: its format is version ", version,
         ", and this Kiln reads up to ", format_version);
  }
  const uint64_t end = file.size() - sizeof(uint64_t);
  BlockReader blocks(file, 0, end);
  Hasher hasher;
  for (std::string_view block; !(block = blocks.next_block()).empty();) hasher.add(block);
  if (hasher.result() != word_at(file, end)) {
    fail("it is damaged or cut short: its checksum does not match");
  }
  return end;
}

}  // namespace

void write_plan(Writer& writer, Plan& plan) {
  const Plan::Locked locked(plan);
  write_network(writer, *locked.setup);
  write_state(writer, *locked.setup, locked.state);
}

PlanPointer read_plan(Reader& reader, Intern intern) {
  PlanPointer plan = read_network(reader, intern);
  const Plan::Locked locked(*plan);
  read_state(reader, *locked.setup, locked.state);
  if (!reader.is_at_end()) fail("it has bytes after the end of the plan");
  return plan;
}

void save_plan(const Path& path, Plan& plan) {
  Replacement file(path);
  BlockWriter blocks(file);
  const auto append = [&](std::string_view bytes) { blocks.append(bytes); };
  Writer writer(append);
  append(plan_file_mark);
  writer(format_version);
  write_plan(writer, plan);
  blocks.finish();
  file.commit();
}

bool is_plan_file(const Path& path) {
  try {
    return has_mark(InputFile(path));
  } catch (const Error&) {
    return false;  // whatever reads it next will say why
  }
}

PlanPointer load_plan(const Path& path, Intern intern) {
  const InputFile file(path);
  return reading(path, [&] {
    const uint64_t end = check_whole(file);
    BlockReader blocks(file, header_bytes, end);
    const auto read = [&](void* target, size_t count) { blocks.read(target, count); };
    Reader reader(read, end - header_bytes);
    return read_plan(reader, intern);
  });
}

}  // namespace kiln::plan
