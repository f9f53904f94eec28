#include "os/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <system_error>

namespace kiln {
namespace {

// Where a chain of links ends, even if nothing is there yet.
Path end_of_links(const Path& path) {
  constexpr int max_links = 40;
  Path place = path;
  for (int i = 0; i < max_links; ++i) {
    std::error_code not_a_link;
    const Path next = std::filesystem::read_symlink(place, not_a_link);
    if (not_a_link) return place;
    place = place.parent_path() / next;
  }
  errno = ELOOP;
  fail_system("write", path);
}

}  // namespace

void fail_system(std::string_view action, const Path& path) {
  const std::string reason = std::generic_category().message(errno);
  fail("cannot ", action, " ", path.string(), ": ", reason);
}

void check_size_limit(const Path& path, uint64_t size) {
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur) return;
  errno = EFBIG;
  fail_system("write", path);
}

uint64_t stream_size(std::istream& stream) {
  return std::max<std::streamoff>(0, stream.seekg(0, std::ios::end).tellg());
}

std::ifstream open_regular_file(const Path& path) {
  std::error_code ignored;
  if (exists(path, ignored) && !is_regular_file(path, ignored)) {
    fail("cannot read ", path.string(), ": it is not a regular file");
  }
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail_system("read", path);
  return stream;
}

std::string first_bytes(std::istream& stream, size_t most) {
  std::string start(most, '\0');
  start.resize(stream.seekg(0).read(start.data(), std::ssize(start)).gcount());
  stream.clear();
  return start;
}

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

InputFile::InputFile(Path path)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) {
  struct stat status{};
  if (!file_.is_open() || fstat(file_.number(), &status) != 0) fail_system("read", path_);
  if (!S_ISREG(status.st_mode)) fail("cannot read ", path_.string(), ": it is not a regular file");
  size_ = static_cast<uint64_t>(status.st_size);
}

void InputFile::read(uint64_t offset, void* bytes, size_t count) const {
  for (size_t done = 0; done < count;) {
    const ssize_t got = pread(file_.number(), static_cast<char*>(bytes) + done, count - done,
                              static_cast<off_t>(offset + done));
    if (got == 0) fail("cannot read ", path_.string(), ": it ends early");
    if (got < 0 && errno != EINTR) fail_system("read", path_);
    if (got > 0) done += static_cast<size_t>(got);
  }
}

MemoryFile::MemoryFile(std::string_view bytes, std::string_view what)
    : file_(memfd_create("kiln", MFD_CLOEXEC)) {
  if (!file_.is_open() || !(std::ofstream(path(), std::ios::binary) << bytes << std::flush)) {
    fail_system("hold", what);
  }
}

Path MemoryFile::path() const { return text("/proc/self/fd/", file_.number()); }

Replacement::Replacement(Path path) : path_(std::move(path)), target_(end_of_links(path_)) {
  struct stat old{};
  const bool exists = stat(target_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail_system("write", path_);
  if (exists && !S_ISREG(old.st_mode)) {
    fail("cannot write ", path_.string(), ": it is not a regular file");
  }
  // Renaming asks only for the folder's permission, and would defeat a read-only file.
  if (exists && access(target_.c_str(), W_OK) != 0) fail_system("write", path_);

  static std::atomic<uint64_t> serial;
  do {
    temporary_ = target_.parent_path() / text(".kiln-", getpid(), "-", serial++, ".tmp");
    file_ = Descriptor(
        open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666));
  } while (!file_.is_open() && errno == EEXIST);
  if (!file_.is_open()) fail_system("write", path_);
  if (!exists) return;

  // Only root may keep the owner, only a member the group, and some file systems have neither.
  if (fchown(file_.number(), old.st_uid, old.st_gid) != 0) {
    std::ignore = fchown(file_.number(), static_cast<uid_t>(-1), old.st_gid);
  }
  fchmod(file_.number(), old.st_mode & ACCESSPERMS);
}

Replacement::~Replacement() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Replacement::write(uint64_t offset, std::string_view bytes) {
  check_size_limit(path_, offset + bytes.size());
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t put = pwrite(file_.number(), bytes.data() + done, bytes.size() - done,
                               static_cast<off_t>(offset + done));
    if (put < 0 && errno != EINTR) fail_system("write", path_);
    if (put > 0) done += static_cast<size_t>(put);
  }
}

void Replacement::commit() {
  if (fsync(file_.number()) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail_system("write", path_);
  }
  temporary_.clear();
  // The new name survives a power cut only once the folder is on disk too.
  const Path place = target_.parent_path() / ".";
  const Descriptor folder(open(place.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.is_open() && fsync(folder.number()) != 0 && errno != EINVAL) {
    fail_system("flush the folder of", path_);
  }
}

}  // namespace kiln
