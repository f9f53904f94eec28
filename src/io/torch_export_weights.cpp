#include "io/torch_export_weights.h"

#include "nn/imported/program.h"
#include "tensor/memory.h"

namespace kiln::io {
namespace {

int64_t fixed_count(const Json& size) {
  const int64_t count = integer_from_json(member_of(size, "as_int"));
  if (count < 0) fail("a size, a stride or an offset is negative");
  return count;
}

std::vector<int64_t> fixed_counts(const Json& sizes) {
  std::vector<int64_t> counts;
  for (const Json& size : items_of(sizes)) counts.push_back(fixed_count(size));
  return counts;
}

Json payloads_in(PytorchZip& zip, const std::string& record) {
  if (!zip.has(record)) {
    fail("it lacks ", nn::imported::printable(record), "; save it again with PyTorch 2.9 or later");
  }
  return member_of(parse_json(zip.string(record)), "config");
}

}  // namespace

at::ScalarType exported_type(const Json& number) {
  constexpr std::pair<int64_t, at::ScalarType> types[] = {
      {1, at::kByte}, {2, at::kChar},  {3, at::kShort},  {4, at::kInt},   {5, at::kLong},
      {6, at::kHalf}, {7, at::kFloat}, {8, at::kDouble}, {12, at::kBool}, {13, at::kBFloat16}};
  for (const auto& [code, type] : types) {
    if (code == integer_from_json(number)) return type;
  }
  fail("the dtype with torch.export's number ", excerpt(number), " is not supported");
}

ExportedWeights::ExportedWeights(PytorchZip& zip, const std::string& model, uint64_t file_size)
    : zip_(zip),
      weights_(payloads_in(zip, text("data/weights/", model, "_weights_config.json"))),
      constants_(payloads_in(zip, text("data/constants/", model, "_constants_config.json"))),
      file_size_(file_size) {}

ExportedWeights::Entry ExportedWeights::entry_of(const std::string& name) const {
  if (weights_.contains(name)) return {"data/weights/", weights_[name]};
  if (constants_.contains(name)) return {"data/constants/", constants_[name]};
  fail("it lacks the tensor `", nn::imported::printable(name));
}

std::string ExportedWeights::identity(const std::string& name) const {
  const auto [folder, description] = entry_of(name);
  return folder + description.dump();
}

Tensor ExportedWeights::read(const std::string& name) try {
  const auto [folder, description] = entry_of(name);
  if (boolean_from_json(member_of(description, "use_pickle"))) {
    fail("it is pickled, as a subclass of Tensor is, and nothing is unpickled");
  }
  constexpr int64_t strided = 7;
  const Json& meta = member_of(description, "tensor_meta");
  if (integer_from_json(member_of(meta, "layout")) != strided) fail("it is not dense");
  const at::ScalarType type = exported_type(member_of(meta, "dtype"));
  const std::vector<int64_t> sizes = fixed_counts(member_of(meta, "sizes"));
  const std::vector<int64_t> strides = fixed_counts(member_of(meta, "strides"));
  const int64_t offset = fixed_count(member_of(meta, "storage_offset"));
  tensor::check_dense_fits(sizes, type);
  if (strides.size() != sizes.size()) fail("it must have a stride for each size");
  if (std::ranges::count(sizes, 0) > 0) return at::empty(sizes, type);

  const std::string record = folder + text_from_json(member_of(description, "path_name"));
  if (std::exchange(last_record_, record) != record) {
    last_bytes_ = zip_.bytes(record);
    elements_ += static_cast<double>(last_bytes_.numel());
  }
  // Doubles cannot overflow here, and are exact up to any size that a record can have.
  auto last = static_cast<double>(offset);
  for (size_t i = 0; i < sizes.size(); ++i) {
    last += static_cast<double>(sizes[i] - 1) * static_cast<double>(strides[i]);
  }
  const int64_t held = last_bytes_.numel() / static_cast<int64_t>(at::elementSize(type));
  if (last >= static_cast<double>(held)) fail("it reaches past the end of its record");
  elements_ += static_cast<double>(c10::multiply_integers(sizes));
  check_expansion(elements_, "elements", file_size_);

  // A boolean is read as a byte, since any value but 0 or 1 in one is undefined behaviour.
  const Tensor view = at::empty({0}, type == at::kBool ? at::kByte : type)
                          .set_(last_bytes_.storage(), offset, sizes, strides);
  const bool needs_gradient = boolean_from_json(member_of(meta, "requires_grad"));
  return at::empty(sizes, type)
      .copy_(view)
      .set_requires_grad(needs_gradient && at::isFloatingType(type));
} catch (const Error& error) {
  fail("in the tensor `", nn::imported::printable(name), ", ", error.what());
}

}  // namespace kiln::io
