#include "io/safetensors.h"

#include <c10/util/safe_numerics.h>
#include <zlib.h>

#include <bit>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "base/json.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::io {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

struct SafetensorsType {
  const char* name;
  at::ScalarType type;
  // Kiln has no such dtype, so only other programs write it.
  bool is_foreign = false;
};

constexpr SafetensorsType safetensors_types[] = {
    {"BOOL", at::kBool},
    {"U8", at::kByte},
    {"I8", at::kChar},
    {"I16", at::kShort},
    {"I32", at::kInt},
    {"I64", at::kLong},
    {"F16", at::kHalf},
    {"BF16", at::kBFloat16},
    {"F32", at::kFloat},
    {"F64", at::kDouble},
    {"C64", at::kComplexFloat},
    {"U16", at::kUInt16, true},
    {"U32", at::kUInt32, true},
    {"U64", at::kUInt64, true},
    {"F8_E4M3", at::kFloat8_e4m3fn, true},
    {"F8_E4M3FNUZ", at::kFloat8_e4m3fnuz, true},
    {"F8_E5M2", at::kFloat8_e5m2, true},
    {"F8_E5M2FNUZ", at::kFloat8_e5m2fnuz, true},
    {"F8_E8M0", at::kFloat8_e8m0fnu, true},
};

constexpr const char* metadata_key = "__metadata__";
constexpr const char* checksum_key = "kiln.crc32";
constexpr std::string_view checksum_opening = R"("kiln.crc32":")";
constexpr std::string_view blank_checksum = "00000000";
constexpr size_t header_start = sizeof(uint64_t);

class FileChecksum {
 public:
  void add(std::string_view bytes) {
    // zlib starts afresh when given a null pointer, which is what an empty tensor has.
    if (bytes.empty()) return;
    sum_ = crc32_z(sum_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  std::string digits() const { return text(std::hex, std::setfill('0'), std::setw(8), sum_); }

 private:
  uLong sum_ = 0;
};

std::string_view bytes_in_tensor(const Tensor& contiguous) {
  return {static_cast<const char*>(contiguous.const_data_ptr()), contiguous.nbytes()};
}

std::string with_length(const std::string& header) {
  const uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header;
}

// A tensor's place among the bytes that follow the header.
struct TensorExtent {
  std::string name;
  at::ScalarType type;
  std::vector<int64_t> shape;
  uint64_t begin;
  uint64_t end;
  Tensor tensor;
};

TensorExtent parse_extent(const std::string& name, const Json& entry) try {
  const Json& dtype = member_of(entry, "dtype");
  const auto* known = std::ranges::find_if(
      safetensors_types, [&](const SafetensorsType& each) { return dtype == each.name; });
  if (known == std::end(safetensors_types)) fail("the dtype ", excerpt(dtype), " is not supported");

  std::vector<int64_t> shape = integers_from_json(member_of(entry, "shape"));
  tensor::check_sizes(shape);
  // An empty tensor has strides too, so its other sizes must not overflow either.
  auto bytes = static_cast<int64_t>(c10::elementSize(known->type));
  for (const int64_t size : shape) {
    if (c10::mul_overflows(bytes, std::max<int64_t>(size, 1), &bytes)) {
      fail("the shape ", tensor::shape_text(shape), " is too large");
    }
  }
  if (std::ranges::count(shape, 0) > 0) bytes = 0;

  const Json& given = member_of(entry, "data_offsets");
  const std::vector<int64_t> offsets = integers_from_json(given);
  if (offsets.size() != 2 || offsets[0] < 0 || offsets[1] < offsets[0] ||
      offsets[1] - offsets[0] != bytes) {
    fail("the offsets must span ", counted(bytes, "byte"), ", got ", excerpt(given));
  }
  return {name, known->type, std::move(shape), static_cast<uint64_t>(offsets[0]),
          static_cast<uint64_t>(offsets[1])};
} catch (const Error& error) {
  fail("in the tensor ", excerpt(name), ", ", error.what());
}

std::map<std::string, std::string> parse_metadata(const Json& entry) {
  std::map<std::string, std::string> metadata;
  if (entry.is_null()) return metadata;
  if (!entry.is_object() ||
      !std::all_of(entry.begin(), entry.end(), std::mem_fn(&Json::is_string))) {
    fail("the metadata must be strings by name, got ", excerpt(entry));
  }
  entry.get_to(metadata);
  return metadata;
}

// The tensors must cover the data exactly, so that they take no more memory than the file is long.
std::vector<TensorExtent*> in_file_order(std::vector<TensorExtent>& extents, uint64_t data_size) {
  std::vector<TensorExtent*> ordered;
  ordered.reserve(extents.size());
  for (TensorExtent& extent : extents) ordered.push_back(&extent);
  std::ranges::sort(ordered, {},
                    [](const auto* each) { return std::pair(each->begin, each->end); });
  uint64_t covered = 0;
  for (const TensorExtent* extent : ordered) {
    if (extent->begin != covered) {
      fail("the tensor ", excerpt(extent->name),
           extent->begin < covered ? " overlaps another" : " has unused bytes before it");
    }
    covered = extent->end;
  }
  if (covered != data_size) {
    fail(covered > data_size ? "it is truncated" : "it has bytes after its last tensor",
         ": the header describes ", counted(static_cast<int64_t>(covered), "byte"),
         " of data, and there are ", data_size);
  }
  return ordered;
}

// Takes the checksum out of the metadata, and blanks it in the header. Empty for a foreign file.
std::optional<std::string> take_checksum(std::map<std::string, std::string>& metadata,
                                         std::string& header) {
  const auto is_ours = [](const auto& entry) { return entry.first.starts_with("kiln."); };
  if (std::ranges::none_of(metadata, is_ours)) return std::nullopt;
  const auto entry = metadata.extract(checksum_key);
  const size_t position = header.find(checksum_opening);
  if (!entry || position == std::string::npos) fail("it is corrupt: its checksum is missing");
  header.replace(position + checksum_opening.size(), blank_checksum.size(), blank_checksum);
  return entry.mapped();
}

using ReadBytesAt = std::function<void(uint64_t offset, void* bytes, size_t count)>;

std::string read_safetensors_header(uint64_t size, const ReadBytesAt& read) {
  if (size < header_start)
    fail("it is truncated: it has only ", counted(static_cast<int64_t>(size), "byte"));
  uint64_t length = 0;
  read(0, &length, sizeof length);
  if (length > max_safetensors_header) {
    fail("it is not a safetensors file, or its header is past the limit of ",
         max_safetensors_header, " bytes");
  }
  if (length > size - header_start) fail("it is truncated: it ends inside its header");
  std::string header(length, '\0');
  read(header_start, header.data(), length);
  if (!header.starts_with('{')) fail("it is not a safetensors file: its header is no JSON object");
  return header;
}

Archive read_archive(uint64_t size, const ReadBytesAt& read) {
  std::string header = read_safetensors_header(size, read);
  const uint64_t data_start = header_start + header.size();
  std::vector<std::string> names;
  const Json entries = parse_json(header, &names);
  Archive archive;
  std::vector<TensorExtent> extents;
  for (const std::string& name : names) {
    if (name == metadata_key) {
      archive.metadata = parse_metadata(entries[name]);
    } else {
      extents.push_back(parse_extent(name, entries[name]));
    }
  }
  const std::vector<TensorExtent*> ordered = in_file_order(extents, size - data_start);
  check_fits_in_memory(static_cast<double>(size), "its tensors");

  const std::optional<std::string> expected = take_checksum(archive.metadata, header);
  FileChecksum checksum;
  checksum.add(with_length(header));
  for (TensorExtent* extent : ordered) {
    const Tensor& values = extent->tensor = at::empty(extent->shape, extent->type);
    prefer_huge_pages(values.data_ptr(), values.nbytes());
    read(data_start + extent->begin, values.data_ptr(), values.nbytes());
    if (expected) checksum.add(bytes_in_tensor(values));
  }
  if (expected && *expected != checksum.digits())
    fail("it is corrupt: its checksum does not match");

  for (TensorExtent& extent : extents) {
    const auto is_no_bit = [](uint8_t byte) { return byte > 1; };
    if (extent.type == at::kBool &&
        std::ranges::any_of(bytes_in_tensor(extent.tensor), is_no_bit)) {
      fail("the tensor ", excerpt(extent.name), " has booleans that are neither 0 nor 1");
    }
    if (expected && !safetensors_holds(extent.type)) {
      fail("the tensor ", excerpt(extent.name), " has a dtype that Kiln never saves");
    }
    archive.tensors.add(std::move(extent.name), std::move(extent.tensor));
  }
  return archive;
}

const SafetensorsType* find_safetensors_type(at::ScalarType type) {
  const auto* known = std::ranges::find(safetensors_types, type, &SafetensorsType::type);
  return known == std::end(safetensors_types) || known->is_foreign ? nullptr : known;
}

void check_writable(const Archive& archive) {
  std::unordered_set<std::string_view> names{metadata_key};
  for (const auto& [name, values] : archive.tensors) {
    if (!is_utf8(name) || !names.insert(name).second) {
      fail("the name ", excerpt(name), " is taken, or is not UTF-8");
    }
    if (!values.defined() || values.layout() != at::kStrided ||
        !safetensors_holds(values.scalar_type())) {
      fail("safetensors has no form for the tensor ", excerpt(name));
    }
    // A view can be far larger than the memory behind it.
    tensor::check_dense_fits(values.sizes(), values.scalar_type());
  }
}

// Wider types come first, so that every tensor is aligned for readers that map the file.
std::vector<size_t> widest_first(const NamedTensors& tensors) {
  std::vector<size_t> order(tensors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return tensors[i].itemsize(); });
  return order;
}

// Written piece by piece, to keep the checksum first and the tensors in their order.
std::string safetensors_header(const Archive& archive, const std::vector<size_t>& order) {
  std::string header = text("{", Json(metadata_key), ":{", checksum_opening, blank_checksum, '"');
  for (const auto& [key, value] : archive.metadata) {
    if (key != checksum_key) header += text(",", Json(key), ":", Json(value));
  }
  header += "}";
  std::vector<std::pair<uint64_t, uint64_t>> offsets(order.size());
  uint64_t end = 0;
  for (const size_t i : order) {
    offsets[i] = {end, end + archive.tensors[i].nbytes()};
    end = offsets[i].second;
  }
  for (size_t i = 0; const auto& [name, values] : archive.tensors) {
    const Json entry{{"dtype", find_safetensors_type(values.scalar_type())->name},
                     {"shape", values.sizes().vec()},
                     {"data_offsets", offsets[i++]}};
    header += text(",", Json(name), ":", entry);
  }
  header += "}";
  header.append(-header.size() % header_start, ' ');
  if (header.size() > max_safetensors_header) {
    fail("the header would take ", header.size(), " bytes; the limit is ", max_safetensors_header);
  }
  check_json(header);
  return header;
}

Tensor as_written(const Tensor& values) {
  const Tensor plain = values.detach().cpu().resolve_conj().resolve_neg().contiguous();
  // Booleans that were never filled can hold any byte.
  return plain.scalar_type() == at::kBool ? plain.view(at::kByte).ne(0) : plain;
}

}  // namespace

Archive read_safetensors(const Path& path) {
  const InputFile file(path);
  return reading(
      path, [&] { return read_archive(file.size(), std::bind_front(&InputFile::read, &file)); });
}

Archive parse_safetensors(std::string_view bytes) {
  return read_archive(bytes.size(), [bytes](uint64_t offset, void* into, size_t count) {
    bytes.copy(static_cast<char*>(into), count, offset);
  });
}

void write_safetensors(const Path& path, const Archive& archive) {
  check_writable(archive);
  const std::vector<size_t> order = widest_first(archive.tensors);
  const std::string start = with_length(safetensors_header(archive, order));
  Replacement file(path);
  FileChecksum checksum;
  uint64_t written = 0;
  const auto append = [&](std::string_view bytes) {
    file.write(written, bytes);
    checksum.add(bytes);
    written += bytes.size();
  };
  append(start);
  for (const size_t i : order) append(bytes_in_tensor(as_written(archive.tensors[i])));
  file.write(start.find(checksum_opening) + checksum_opening.size(), checksum.digits());
  file.commit();
}

bool safetensors_holds(at::ScalarType type) { return find_safetensors_type(type) != nullptr; }

}  // namespace kiln::io
