#include "io/checkpoint/checkpoint.h"

#include <charconv>

#include "io/checkpoint/object_records.h"
#include "io/checkpoint/random_records.h"
#include "io/file_format.h"
#include "io/onnx.h"
#include "io/pytorch.h"
#include "io/safetensors.h"
#include "io/shards.h"
#include "io/torch_export.h"
#include "nn/imported/imported.h"
#include "tensor/messages.h"
#include "tensor/random_state.h"

namespace kiln::io {
namespace {

// Raise it when an older Kiln would misread a new file, and add that file to tests/io/formats.
// A file is given the lowest version that can hold it: see TensorRecorder::need_version.
constexpr int checkpoint_version = 2;

// Every failure names the file, whichever library it comes from.
template <class Body>
auto naming_checkpoint(const char* action, const Path& path, const Body& body) {
  const std::string opening = text("cannot ", action, " ", path.string(), ": ");
  try {
    return body();
  } catch (const Error& error) {
    fail(opening, error.what());
  } catch (const c10::Error& error) {
    fail(opening, first_line_of(error));
  } catch (const Json::exception&) {
    fail(opening, "its structure is not a checkpoint's");
  }
}

// JSON that `load` would refuse is not saved.
std::string loadable_json(const Json& record) {
  std::string written = record.dump();
  check_json(written);
  return written;
}

Archive checkpoint_archive(const Saved& object) {
  TensorRecorder tensors;
  ModuleRecorder modules(tensors);
  const Json record = record_object(object, tensors, modules);
  // A weight can be resized through its handle until it no longer fits its module. A trial load
  // finds that out before the old file is replaced.
  TensorLoader trial(tensors.stored(), tensors.details());
  const LoadedModules rebuilt(modules.records(), trial, {idle_callbacks(modules.records())});
  return {{{"format", "pt"},  // what Hugging Face's loaders look for
           {"kiln.version", text(tensors.version())},
           {"kiln.object", loadable_json(record)},
           {"kiln.modules", loadable_json(modules.records())},
           {"kiln.tensors", loadable_json(tensors.details())},
           {"kiln.random", record_random_state(tensor::random_state())}},
          tensors.stored()};
}

TensorDictionary foreign_tensors(const NamedTensors& tensors) {
  TensorDictionary dictionary;
  for (const auto& [name, tensor] : tensors) {
    dictionary.tensors.add(symbol_from_json(name), widened_for_q(tensor));
  }
  return dictionary;
}

void check_checkpoint_version(const std::string& version) {
  int number = 0;
  const char* end = version.data() + version.size();
  if (std::from_chars(version.data(), end, number).ptr != end || number < 1) {
    fail("its format version is not valid: ", excerpt(version));
  }
  if (number > checkpoint_version) {
    fail("it is from a newer Kiln: its format is version ", number, ", and this Kiln reads up to ",
         checkpoint_version);
  }
}

void check_has_callbacks(const Json& modules, const CallbackFunctions& callbacks) {
  std::vector<std::string> missing = callback_labels(modules);
  std::erase_if(missing, [&](const std::string& label) { return callbacks.contains(label); });
  if (missing.empty()) return;
  fail("code is never taken from a file, so the option callbacks needs a function for `",
       joined(missing, "`"));
}

Checkpoint checkpoint_in(const Archive& archive, const Callbacks* callbacks) {
  if (!archive.metadata.contains("kiln.version"))
    return {foreign_tensors(archive.tensors), std::nullopt};
  const auto entry = [&](const char* key) -> const std::string& {
    if (!archive.metadata.contains(key)) fail("its metadata lacks ", key);
    return archive.metadata.at(key);
  };
  check_checkpoint_version(entry("kiln.version"));
  const Json records = parse_json(entry("kiln.modules"));
  if (callbacks) check_has_callbacks(records, callbacks->functions);
  TensorLoader tensors(archive.tensors, parse_json(entry("kiln.tensors")));
  const LoadedModules modules(records, tensors,
                              callbacks ? *callbacks : Callbacks{idle_callbacks(records)});
  return {load_object_record(parse_json(entry("kiln.object")), tensors, modules),
          load_generator(entry("kiln.random"))};
}

Saved pytorch_object(const PickledTensors& saved) {
  if (const Tensor* lone = std::get_if<Tensor>(&saved)) return widened_for_q(*lone);
  return foreign_tensors(std::get<NamedTensors>(saved));
}

Saved imported_object(const Path& path, FileFormat format) {
  if (format == FileFormat::onnx) return nn::imported_module(read_onnx(path));
  std::ifstream stream = open_regular_file(path);
  return nn::imported_module(read_torch_export(stream));
}

NamedTensors shard_tensors(const Path& path) {
  if (file_format(path) != FileFormat::shard_index) {
    const Saved shard = load_checkpoint(path, nullptr).object;
    if (const auto* dictionary = std::get_if<TensorDictionary>(&shard)) return dictionary->tensors;
  }
  fail("the shard ", path.string(), " is not a dictionary of tensors");
}

}  // namespace

void save_object(const Path& path, const Saved& object) {
  write_safetensors(path,
                    naming_checkpoint("save", path, [&] { return checkpoint_archive(object); }));
}

Checkpoint load_checkpoint(const Path& path, const Callbacks* callbacks) {
  const FileFormat format = file_format(path);
  if (format == FileFormat::shard_index) {
    const auto read_shard = [&](const Path& shard) { return shard_tensors(shard); };
    return {TensorDictionary{read_shards(path, read_shard)}, std::nullopt};
  }
  if (format == FileFormat::onnx || format == FileFormat::torch_export) {
    return {naming_checkpoint("load", path, [&] { return imported_object(path, format); }),
            std::nullopt};
  }
  if (format == FileFormat::pytorch) {
    const PickledTensors saved = read_pytorch(path);
    return {naming_checkpoint("load", path, [&] { return pytorch_object(saved); }), std::nullopt};
  }
  const Archive archive = read_safetensors(path);
  return naming_checkpoint("load", path, [&] { return checkpoint_in(archive, callbacks); });
}

}  // namespace kiln::io
