// The reader of torch.export's files, and the operators that it prepares.
#include "io/torch_export.h"

#include <caffe2/serialize/inline_container.h>

#include "imported.h"

namespace {

// The records are the program, the description of the weights, and then their bytes. seeds.py has
// the same separator.
std::string package_of(std::string_view records) {
  constexpr std::string_view separator = "<record>", no_constants = R"({"config":{}})";
  constexpr int most_weights = 32;
  std::string zip;
  caffe2::serialize::PyTorchStreamWriter writer([&](const void* bytes, size_t count) {
    zip.append(static_cast<const char*>(bytes), count);
    return count;
  });
  writer.writeRecord("data/constants/model_constants_config.json", no_constants.data(),
                     no_constants.size());
  for (int weight = -2; weight < most_weights; ++weight) {
    const std::string_view record = records.substr(0, records.find(separator));
    const std::string name = weight == -2   ? "models/model.json"
                             : weight == -1 ? "data/weights/model_weights_config.json"
                                            : kiln::text("data/weights/weight_", weight);
    writer.writeRecord(name, record.data(), record.size());
    if (record.size() == records.size()) break;
    records.remove_prefix(record.size() + separator.size());
  }
  writer.writeEndOfFile();
  return zip;
}

}  // namespace

void fuzz_torch_export(std::string_view input) {
  std::istringstream file(package_of(input));
  fuzz_network([&] { return kiln::io::read_torch_export(file); });
}
