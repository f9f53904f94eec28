#include "log.h"

#include <cstring>
#include <sstream>

namespace tick {
namespace {

constexpr std::string_view empty_log{"\xff\x01\0\0\0\0\0\0", 8};
constexpr int count_offset = 4;

std::string_view take(std::string_view& bytes, size_t size) {
  if (size > bytes.size()) throw Error("badtail");
  return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

// A record does not state its length, and d9 needs it. Records hold data, never functions.
void skip_value(std::string_view& bytes) {
  const int code = static_cast<signed char>(
      take(bytes, 1)[0]);  // NOLINT(bugprone-signed-char-misuse): atoms are negative
  if (code == type::table || code == type::unary) take(bytes, 1);
  if (code == type::unary) return;
  if (code == type::dictionary) skip_value(bytes);
  if (code == type::table || code == type::dictionary) return skip_value(bytes);
  const int item_type = std::abs(code);
  if (item_width(item_type) == 0) throw Error("badtail");
  uint32_t count = 1;
  if (code >= 0) std::memcpy(&count, take(bytes, 1 + sizeof count).data() + 1, sizeof count);
  if (item_type == type::list) {
    for (uint32_t i = 0; i < count; ++i) skip_value(bytes);
  } else if (item_type == type::symbol) {
    for (uint32_t i = 0; i < count; ++i) take(bytes, std::min(bytes.find('\0'), bytes.size()) + 1);
  } else {
    take(bytes, count * item_width(item_type));
  }
}

uint32_t count_records(const std::filesystem::path& path) {
  const std::string whole = read_file(path);
  std::string_view rest = whole;
  size_t valid = 0;
  try {
    if (take(rest, empty_log.size()).substr(0, count_offset) != empty_log.substr(0, count_offset))
      throw Error("type");
    for (uint32_t count = 0;; ++count) {
      valid = whole.size() - rest.size();
      if (rest.empty()) return count;
      const std::string_view start = rest;
      skip_value(rest);
      decode_without_header(start.substr(0, start.size() - rest.size()));
    }
  } catch (const Error&) {
    throw Error(path.string() + " is damaged: cut it to " + std::to_string(valid) + " bytes");
  }
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

Log::Log(std::filesystem::path path) : path_(std::move(path)) {
  if (!std::filesystem::exists(path_)) std::ofstream(path_, std::ios::binary) << empty_log;
  count_ = count_records(path_);
  file_.exceptions(std::ios::failbit | std::ios::badbit);
  file_.open(path_, std::ios::in | std::ios::out | std::ios::binary);
}

void Log::append(const Object& record) {
  const std::string message = encode(record, Kind::async);
  file_.seekp(0, std::ios::end) << std::string_view(message).substr(header_bytes);
  ++count_;
  file_.seekp(count_offset).write(reinterpret_cast<const char*>(&count_), sizeof count_).flush();
}

}  // namespace tick
