#include "io/event_log.h"

#include <bit>
#include <cerrno>
#include <iomanip>

#ifdef KILN_HAS_CRC32C
#include <crc32c/crc32c.h>
#endif

namespace kiln::io {
namespace {

// Protocol buffer keys: the field's number times 8, plus its wire type.
namespace event_key {
constexpr char wall_time = 1 << 3 | 1, step = 2 << 3, version = 3 << 3 | 2, summary = 5 << 3 | 2;
constexpr char summary_value = 1 << 3 | 2;
constexpr char value_tag = 1 << 3 | 2, value_number = 2 << 3 | 5;
}  // namespace event_key

template <class Number>
std::string event_bytes(Number number) {
  static_assert(std::endian::native == std::endian::little);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string event_varint(uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

std::string event_field(char key, const std::string& bytes) {
  return key + event_varint(bytes.size()) + bytes;
}

std::string with_event_checksum([[maybe_unused]] const std::string& bytes) {
#ifdef KILN_HAS_CRC32C
  constexpr uint32_t mask = 0xa282ead8;
  return bytes + event_bytes<uint32_t>(std::rotr(crc32c::Crc32c(bytes), 15) + mask);
#else
  fail("this build cannot write TensorBoard logs: install libcrc32c and build again");
#endif
}

// The fields of an Event, stamped with the time and framed.
std::string event_record(const std::string& fields) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  const std::string event = event_key::wall_time + event_bytes(now.count()) + fields;
  return with_event_checksum(event_bytes<uint64_t>(event.size())) + with_event_checksum(event);
}

}  // namespace

EventLog::EventLog(const Path& folder) : file_(nullptr, std::fclose) {
  const std::string first = event_record(event_field(event_key::version, "brain.Event:2"));
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) fail("cannot make the folder ", folder.string(), ": ", error.message());

  // TensorBoard reads a folder's files in the order of their names.
  using namespace std::chrono;
  int64_t stamp = duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
  for (; !file_; ++stamp) {
    path_ = folder / text("events.out.tfevents.", stamp / std::micro::den, ".", std::setfill('0'),
                          std::setw(6), stamp % std::micro::den, ".kiln");
    file_.reset(std::fopen(path_.c_str(), "wbxe"));
    if (!file_ && errno != EEXIST) fail_system("write", path_);
  }
  write(first);
}

void EventLog::add(int64_t step, const Figures& figures) {
  std::string summary;
  for (const auto& [name, value] : figures) {
    summary += event_field(event_key::summary_value, event_field(event_key::value_tag, name) +
                                                         event_key::value_number +
                                                         event_bytes(static_cast<float>(value)));
  }
  write(event_record(event_key::step + event_varint(static_cast<uint64_t>(step)) +
                     event_field(event_key::summary, summary)));
}

void EventLog::write(const std::string& record) {
  check_size_limit(path_, size_ + record.size());
  size_ += record.size();
  if (std::fwrite(record.data(), record.size(), 1, file_.get()) != 1 ||
      std::fflush(file_.get()) != 0) {
    fail_system("write", path_);
  }
}

}  // namespace kiln::io
