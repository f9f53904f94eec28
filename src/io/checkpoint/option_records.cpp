#include "io/checkpoint/option_records.h"

#include "tensor/weight_codecs.h"

namespace kiln::io {

Json record_options(const args::Signature& signature, const args::Options& options) {
  std::vector<bool> shown;
  shown.reserve(signature.fields().size());
  for (const args::Field& field : signature.fields()) {
    const bool holds_tensors =
        is_tensor_option(field) || field.expected == args::Codec<args::Weights>::expected();
    shown.push_back(field.applies(options) && !holds_tensors);
  }
  return args::options_to_json(signature, options, shown);
}

Json record_later_options_if_set(const args::Signature& signature, const args::Options& options,
                                 std::string_view first_later, TensorRecorder& tensors) {
  Json record = record_options(signature, options);
  const Json defaults = record_options(signature, signature.example());
  const std::vector<args::Field>& fields = signature.fields();
  for (const args::Field& field :
       std::span(std::ranges::find(fields, first_later, &args::Field::name), fields.end())) {
    record[field.name] == defaults[field.name] ? void(record.erase(field.name))
                                               : tensors.need_version(2);
  }
  return record;
}

args::Options load_options(const args::Signature& signature, const Json& record,
                           const NamedTensors& tensor_options) {
  std::vector<std::pair<std::string, std::any>> tensors;
  for (const auto& [name, tensor] : tensor_options) tensors.emplace_back(name, tensor);
  return args::options_from_json(signature, record, tensors);
}

bool is_tensor_option(const args::Field& field) {
  return field.expected == args::Codec<Tensor>::expected() ||
         field.expected == args::Codec<args::Weight>::expected();
}

bool recorded_options_fit(const Json& open, const Json& settled) {
  if (open.is_null()) return true;
  if (!open.is_structured() || open.type() != settled.type()) return open == settled;
  if (open.size() != settled.size()) return false;
  for (auto a = open.begin(), b = settled.begin(); a != open.end(); ++a, ++b) {
    if ((open.is_object() && a.key() != b.key()) || !recorded_options_fit(*a, *b)) return false;
  }
  return true;
}

}  // namespace kiln::io
