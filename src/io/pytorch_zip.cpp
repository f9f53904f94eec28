#include "io/pytorch_zip.h"

#include <caffe2/serialize/inline_container.h>
#include <zlib.h>

#include "tensor/memory.h"

namespace kiln::io {

// libtorch's own adapters throw through C code, or read past the end.
class PytorchZip::Source final : public caffe2::serialize::ReadAdapterInterface {
 public:
  explicit Source(std::istream& stream)
      : stream_(stream),
        size_(std::max<std::streamoff>(0, stream.seekg(0, std::ios::end).tellg())) {}

  size_t size() const override { return size_; }

  size_t read(uint64_t position, void* target, size_t count, const char*) const override {
    if (position > size_ || count > size_ - position) return 0;
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(position));
    return stream_.read(static_cast<char*>(target), static_cast<std::streamsize>(count)).gcount();
  }

  template <class Number>
  Number number_at(uint64_t position) const {
    Number number = 0;
    if (read(position, &number, sizeof number, "") != sizeof number) fail("it is truncated");
    return number;
  }

 private:
  std::istream& stream_;
  size_t size_;
};

PytorchZip::PytorchZip(std::istream& stream) : source_(std::make_shared<Source>(stream)) {
  try {
    reader_ = std::make_unique<caffe2::serialize::PyTorchStreamReader>(source_);
    names_ = reader_->getAllRecords();
  } catch (const std::exception&) {
    fail("it is truncated or corrupt, or is not a zip file that PyTorch wrote");
  }
  std::ranges::sort(names_);
}

PytorchZip::~PytorchZip() = default;

PytorchZip::Content PytorchZip::content() const {
  const auto is_compiled = [](const auto& name) { return name.starts_with("data/aotinductor/"); };
  if (std::ranges::any_of(names_, is_compiled)) return Content::compiled;
  if (has("archive_format")) return Content::program;
  return has("constants.pkl") ? Content::script : Content::saved;
}

// It is in the record's header or, as PyTorch writes it, in a descriptor after the data.
uint32_t PytorchZip::recorded_crc(const std::string& name, size_t size) {
  constexpr size_t flags_offset = 6, method_offset = 8, crc_offset = 14;
  constexpr uint16_t has_descriptor = 8;
  constexpr uint32_t descriptor_signature = 0x08074b50;
  const size_t header = reader_->getRecordHeaderOffset(name);
  // A damaged directory can point at another record, whose own CRC would match.
  constexpr size_t name_size_offset = 26, name_offset = 30;
  std::string own_name(source_->number_at<uint16_t>(header + name_size_offset), '\0');
  source_->read(header + name_offset, own_name.data(), own_name.size(), "");
  if (!own_name.ends_with("/" + name)) fail("it is corrupt: its directory is wrong");
  if ((source_->number_at<uint16_t>(header + flags_offset) & has_descriptor) == 0) {
    return source_->number_at<uint32_t>(header + crc_offset);
  }
  const size_t end = reader_->getRecordOffset(name) + size;
  if (source_->number_at<uint16_t>(header + method_offset) != 0 ||
      source_->number_at<uint32_t>(end) != descriptor_signature) {
    fail("it is corrupt, or was compressed again after PyTorch wrote it");
  }
  return source_->number_at<uint32_t>(end + sizeof descriptor_signature);
}

Tensor PytorchZip::bytes(const std::string& name) {
  const std::string shown = name.substr(0, 200);
  if (!has(name)) fail("it lacks the record ", shown);
  try {
    const size_t size = reader_->getRecordSize(name);
    bytes_read_ += static_cast<double>(size);
    tensor::check_fits_in_memory(bytes_read_, "its content");
    Tensor bytes = at::empty({static_cast<int64_t>(size)}, at::kByte);
    if (size == 0) return bytes;
    // libtorch checks no CRC. It writes 0 if it is told not to compute them.
    const uint32_t crc = recorded_crc(name, size);
    // A record that is marked as a folder is "read" without being written.
    reader_->getRecord(name, bytes.zero_().data_ptr(), size);
    if (crc == 0 || crc == crc32_z(0, bytes.const_data_ptr<uint8_t>(), size)) return bytes;
  } catch (const c10::Error&) {
    fail("it is corrupt: the record ", shown, " cannot be read");
  }
  fail("it is corrupt: the record ", shown, " does not match its checksum");
}

std::string PytorchZip::string(const std::string& name) {
  const Tensor record = bytes(name);
  const auto* start = static_cast<const char*>(record.const_data_ptr());
  return {start, start + record.numel()};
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

}  // namespace kiln::io
