#include "ipc/file_handle.h"

#include <array>
#include <cstring>

#include "core/list.h"
#include "host/host.h"
#include "ipc/log_format.h"

namespace q {

FileHandle::FileHandle(std::string path) : path_(std::move(path)) {
  std::error_code ignored;  // opening the file reports it
  std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), ignored);
  file_ = open_to_update(path_);
  std::array<char, log_header_bytes> header{};
  if (size_of(file_, path_) < header.size()) return;
  const std::string_view start(header.data(), read_at(file_, 0, header, path_));
  if (start.starts_with(log_magic)) {
    std::memcpy(&record_count_.emplace(), &header[log_magic.size()], sizeof(uint32_t));
  } else if (is_data_file(start)) {
    fail("nyi");
  }
}

void FileHandle::append(const Value& x, bool as_lines) {
  if (!record_count_) return write_at_end(file_, text_for_handle(x, as_lines), path_);
  const Value records = as_list(x);
  std::string bytes;
  for (Count i = 0; i < count(records); ++i) bytes += encode_for_file(item(records, i));
  write_at_end(file_, bytes, path_);
  // `get` relies on this count, though -11! does not.
  const uint32_t total = *record_count_ += count(records);
  write_at(file_, log_magic.size(), {reinterpret_cast<const char*>(&total), sizeof total}, path_);
}

}  // namespace q
