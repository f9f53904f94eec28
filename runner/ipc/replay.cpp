// -11!, which evaluates the records of a log while holding few of them in memory.
#include "core/list.h"
#include "host/host.h"
#include "ipc/byte_queue.h"
#include "ipc/descriptor.h"
#include "ipc/ipc.h"
#include "ipc/log_format.h"

namespace q {
namespace {

class LogReader {
 public:
  explicit LogReader(std::string path) : path_(std::move(path)), file_(open_to_read(path_)) {
    read_more(log_header_bytes);
    const std::string_view start = unread_.bytes().substr(0, log_magic.size());
    if (start.starts_with("kxzi")) fail("nyi");  // a compressed file
    if (!log_magic.starts_with(start)) fail("type");
    has_header_ = unread_.size() >= log_header_bytes;
    if (has_header_) accept(log_header_bytes);
  }

  // Nothing at the end of the valid records. The count in the header is not to be trusted,
  // since a writer can die between appending a record and counting it.
  Value next() {
    if (!has_header_) return {};
    for (;;) {
      const Decoded decoded = decode_unread();
      if (decoded.size > most_message_bytes && decoded.size <= bytes_left()) fail("limit");
      if (decoded.value) accept(decoded.size);
      if (decoded.value || decoded.size == 0 || !read_more(decoded.size)) return decoded.value;
    }
  }

  // Once `next` has given nothing: whether the file ended where its last record did.
  bool is_whole() const { return has_header_ && unread_.size() == 0; }
  size_t valid_bytes() const { return valid_bytes_; }

 private:
  size_t bytes_left() const { return std::max(size_of(file_, path_), valid_bytes_) - valid_bytes_; }

  // A size of zero means that the bytes are no record.
  Decoded decode_unread() const {
    try {
      return decode_first(unread_.bytes());
    } catch (const Error& error) {
      if (error.message == "wsfull" || error.message == "nyi") throw;
      return {};
    }
  }

  // Tries to hold that many unread bytes, and says whether it does. A record that is incomplete is
  // decoded again from its start, so each attempt at least doubles what is held.
  bool read_more(size_t wanted) {
    constexpr size_t least_read = size_t{1} << 20;
    // A damaged count must not make us read the rest of a large file.
    if (unread_.size() > 0 && wanted > bytes_left()) return false;
    do {
      const size_t held = unread_.size();
      const size_t count = read_at(
          file_, valid_bytes_ + held,
          unread_.room(std::max({least_read, held, wanted - std::min(wanted, held)})), path_);
      if (count == 0) return false;
      unread_.add(count);
    } while (unread_.size() < wanted);
    return true;
  }

  void accept(size_t size) {
    unread_.remove(size);
    valid_bytes_ += size;
  }

  std::string path_;
  Descriptor file_;
  ByteQueue unread_;
  size_t valid_bytes_ = 0;
  bool has_header_ = false;
};

}  // namespace

Value replay_log(const Value& x) {
  constexpr int64_t every_record = -1, only_count = -2;
  const bool has_count = x.is(type::list) && x.size() == 2;
  const int64_t wanted = has_count ? to_integer(x[0]) : every_record;
  if (wanted < only_count) fail("domain");
  LogReader log(file_path(has_count ? x[1] : x));
  int64_t records = 0;
  for (; records != wanted; ++records) {
    check_interrupt();
    const Value record = log.next();
    if (!record) {
      if (log.is_whole()) break;
      if (wanted != only_count) fail("badtail");
      return list_of({int64(records), int64(static_cast<int64_t>(log.valid_bytes()))});
    }
    if (wanted != only_count) evaluate_async(record);
  }
  return int64(records);
}

}  // namespace q
