#include "io/pytorch_zip.h"

#include <caffe2/serialize/inline_container.h>
#include <zlib.h>

#include "tensor/memory.h"

namespace kiln::io {
namespace {

template <class Number>
Number number_in_zip(std::string_view bytes, size_t position) {
  Number number = 0;
  if (position < bytes.size())
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number, position);
  return number;
}

// A size that does not fit 32 bits comes first in the extra field that has the tag 1.
uint64_t unpacked_size(uint32_t narrow, std::string_view extra_fields) {
  for (size_t at = 0; narrow == UINT32_MAX && at < extra_fields.size();
       at += 4 + number_in_zip<uint16_t>(extra_fields, at + 2)) {
    if (number_in_zip<uint16_t>(extra_fields, at) == 1) {
      return number_in_zip<uint64_t>(extra_fields, at + 4);
    }
  }
  return narrow;
}

// The total unpacked size that a zip's directory declares. 0 if the bytes are not a directory.
double unpacked_total(std::string_view directory) {
  constexpr size_t size_offset = 24, name_size_offset = 28, extra_size_offset = 30,
                   comment_size_offset = 32, name_offset = 46;
  double total = 0;
  while (directory.starts_with("PK\1\2")) {
    const size_t extra = name_offset + number_in_zip<uint16_t>(directory, name_size_offset),
                 comment = extra + number_in_zip<uint16_t>(directory, extra_size_offset),
                 end = comment + number_in_zip<uint16_t>(directory, comment_size_offset);
    if (end > directory.size()) break;
    total += static_cast<double>(unpacked_size(number_in_zip<uint32_t>(directory, size_offset),
                                               directory.substr(extra, comment - extra)));
    directory.remove_prefix(end);
  }
  return total;
}

void check_description_size(size_t size, std::string_view what) {
  if (size > max_zip_description) {
    fail(what, " is past the limit of ", max_zip_description, " bytes");
  }
}

}  // namespace

// libtorch's own adapters throw through C code, or read past the end.
class PytorchZip::Source final : public caffe2::serialize::ReadAdapterInterface {
 public:
  explicit Source(std::istream& stream) : stream_(stream), size_(stream_size(stream)) {}

  size_t size() const override { return size_; }

  // In opening a zip, libtorch reads the directory in one piece and then unpacks some records,
  // whatever their size. So the directory is checked here, on its way.
  size_t read(uint64_t position, void* target, size_t count, const char*) const override try {
    if (position > size_ || count > size_ - position) return 0;
    if (is_opening) check_description_size(count, "its directory");
    auto* bytes = static_cast<char*>(target);
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(position));
    const size_t got = stream_.read(bytes, static_cast<std::streamsize>(count)).gcount();
    if (is_opening) {
      const double total = unpacked_total({bytes, got});
      check_expansion(total, "bytes", size_);
      check_fits_in_memory(total, "its content");
    }
    return got;
  } catch (const Error& error) {
    refusal = error.what();
    return 0;
  }

  template <class Number>
  Number number_at(uint64_t position) const {
    Number number = 0;
    if (read(position, &number, sizeof number, "") != sizeof number) fail("it is truncated");
    return number;
  }

  bool is_opening = true;
  mutable std::string refusal;

 private:
  std::istream& stream_;
  size_t size_;
};

PytorchZip::PytorchZip(std::istream& stream) : source_(std::make_shared<Source>(stream)) {
  try {
    reader_ = std::make_unique<caffe2::serialize::PyTorchStreamReader>(source_);
    names_ = reader_->getAllRecords();
  } catch (const std::exception&) {
    if (!source_->refusal.empty()) fail(source_->refusal);
    fail("it is truncated or corrupt, or is not a zip file that PyTorch wrote");
  }
  source_->is_opening = false;
  std::ranges::sort(names_);
}

PytorchZip::~PytorchZip() = default;

PytorchZip::Content PytorchZip::content() const {
  const auto is_compiled = [](const auto& name) { return name.starts_with("data/aotinductor/"); };
  if (std::ranges::any_of(names_, is_compiled)) return Content::compiled;
  if (has("archive_format")) return Content::program;
  return has("constants.pkl") ? Content::script : Content::saved;
}

// The CRC is in the record's header or, as PyTorch writes it, in a descriptor after the data.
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

Tensor PytorchZip::record(const std::string& name, bool is_description) {
  const std::string shown = name.substr(0, 200);
  if (!has(name)) fail("it lacks the record ", shown);
  try {
    const size_t size = reader_->getRecordSize(name);
    if (is_description) check_description_size(size, "the record " + shown);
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
  const Tensor content = record(name, true);
  const auto* start = static_cast<const char*>(content.const_data_ptr());
  return {start, start + content.numel()};
}

void check_expansion(double amount, std::string_view unit, uint64_t file_size) {
  constexpr uint64_t allowance = uint64_t{1} << 26, ratio = 100;
  if (amount > static_cast<double>(allowance + ratio * file_size)) {
    fail("it expands past the limit of ", allowance, " ", unit, " and ", ratio,
         " more for each byte of the file");
  }
}

}  // namespace kiln::io
