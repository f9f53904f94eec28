#include "io/pytorch.h"

#include <map>
#include <set>

#include "io/pickle.h"
#include "io/pytorch_zip.h"
#include "tensor/convert.h"
#include "tensor/dtype.h"
#include "tensor/memory.h"

namespace kiln::io {
namespace {

constexpr size_t max_saved_depth = 64;
constexpr size_t max_saved_name = 1000;
constexpr size_t max_saved_tensors = 100'000;

struct SavedType {
  std::string_view dtype;
  std::string_view storage;  // the newer types have no class of their own
  at::ScalarType type;
};

constexpr SavedType saved_types[] = {
    {"torch.float32", "torch.FloatStorage", at::kFloat},
    {"torch.float64", "torch.DoubleStorage", at::kDouble},
    {"torch.float16", "torch.HalfStorage", at::kHalf},
    {"torch.bfloat16", "torch.BFloat16Storage", at::kBFloat16},
    {"torch.int64", "torch.LongStorage", at::kLong},
    {"torch.int32", "torch.IntStorage", at::kInt},
    {"torch.int16", "torch.ShortStorage", at::kShort},
    {"torch.int8", "torch.CharStorage", at::kChar},
    {"torch.uint8", "torch.ByteStorage", at::kByte},
    {"torch.bool", "torch.BoolStorage", at::kBool},
    {"torch.complex64", "torch.ComplexFloatStorage", at::kComplexFloat},
    {"torch.complex128", "torch.ComplexDoubleStorage", at::kComplexDouble},
    {"torch.complex32", "", at::kComplexHalf},
    {"torch.uint16", "", at::kUInt16},
    {"torch.uint32", "", at::kUInt32},
    {"torch.float8_e4m3fn", "", at::kFloat8_e4m3fn},
    {"torch.float8_e5m2", "", at::kFloat8_e5m2},
};

constexpr std::string_view typed_rebuilder = "torch._utils._rebuild_tensor_v2";
constexpr std::string_view untyped_rebuilder = "torch._utils._rebuild_tensor_v3";
constexpr std::string_view parameter_rebuilder = "torch._utils._rebuild_parameter";

constexpr std::string_view known_globals[] = {
    typed_rebuilder, untyped_rebuilder, parameter_rebuilder,
    "torch._utils._rebuild_parameter_with_state", "torch.storage.UntypedStorage",
    "collections.OrderedDict",
    // These are passed over.
    "collections.Counter", "torch.Size", "torch.device", "_codecs.encode", "builtins.complex",
    "__builtin__.complex", "builtins.set", "__builtin__.set", "builtins.frozenset",
    "__builtin__.frozenset", "builtins.bytearray", "__builtin__.bytearray", "__builtin__.bytes"};

void check_saved_global(std::string_view name) {
  if (pytorch_dtype_named(name) || std::ranges::count(known_globals, name) > 0) return;
  if (name.starts_with("torch.") && !name.starts_with("torch.nn.")) {
    fail("it needs ", name, "; only plain, dense tensors can be read");
  }
  fail("it needs the Python object ", name, ", and no code is run; save the weights alone, not ",
       "the whole model, with torch.save(model.state_dict(), file)");
}

std::string first_bytes(std::istream& stream) {
  std::string start(64, '\0');
  start.resize(stream.read(start.data(), std::ssize(start)).gcount());
  stream.clear();
  return start;
}

// Such a file starts with this number, pickled.
bool is_before_zip_format(std::string_view start) {
  return start.starts_with('\x80') &&
         start.find("\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19") != std::string_view::npos;
}

class SavedTensors {
 public:
  explicit SavedTensors(PytorchZip& zip) : zip_(zip) {}

  NamedTensors gather(const Pickled& root) && {
    if (root.type != Type::dictionary && root.type != Type::sequence) {
      fail("it holds no dictionary; save one, as in torch.save({\"name\": tensor}, file)");
    }
    visit(root, 0);
    return std::move(tensors_);
  }

 private:
  using Type = Pickled::Type;

  const Pickled& item(const Pickled& holder, size_t index, Type type) const {
    if (index >= holder.items.size() || holder.items[index]->type != type) malformed();
    return *holder.items[index];
  }

  [[noreturn]] void malformed() const { fail("the tensor ", name(), " is malformed"); }

  int64_t count(const Pickled& holder, size_t index) const {
    const int64_t value = item(holder, index, Type::integer).integer;
    if (value < 0) malformed();
    return value;
  }

  std::vector<int64_t> counts(const Pickled& list) const {
    if (list.items.size() > tensor::max_dimensions) {
      fail("the tensor ", name(), " is past the limit of ", tensor::max_dimensions, " dimensions");
    }
    std::vector<int64_t> values(list.items.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = count(list, i);
    return values;
  }

  // The id is ("storage", class, key, device, elements).
  Tensor storage(const Pickled& id, at::ScalarType type) {
    const std::string_view key = item(id, 2, Type::text).text;
    if (key.size() > max_saved_name) malformed();
    Tensor& bytes = storages_[key];
    if (!bytes.defined()) bytes = zip_.bytes(text("data/", key));
    const auto unit = pytorch_dtype_named(item(id, 1, Type::global).text).value_or(at::kByte);
    const auto unit_size = static_cast<int64_t>(at::elementSize(unit));
    if (bytes.numel() / unit_size != count(id, 4)) malformed();
    // Any byte but 0 or 1 in a bool is undefined behaviour.
    if (type == at::kBool && flag_storages_.insert(key).second) bytes = bytes.clamp_max(1);
    if (type != at::kBool && flag_storages_.contains(key)) malformed();
    const int64_t elements = bytes.numel() / static_cast<int64_t>(at::elementSize(type));
    return at::empty({0}, type).set_(bytes.storage(), 0, {elements}, {1});
  }

  // The arguments are (storage, offset, sizes, strides, gradient, hooks, dtype?, flags?).
  Tensor rebuild(const Pickled& call) {
    const std::string_view function = call.items[0]->text;
    const Pickled& arguments = *call.items[1];
    const bool typed = function == typed_rebuilder;
    if (!typed && function != untyped_rebuilder) malformed();
    const Pickled& id = item(item(arguments, 0, Type::persistent), 0, Type::sequence);
    const auto type = pytorch_dtype_named(
        (typed ? item(id, 1, Type::global) : item(arguments, 6, Type::global)).text);
    const int64_t offset = count(arguments, 1);
    const auto sizes = counts(item(arguments, 2, Type::sequence));
    const auto strides = counts(item(arguments, 3, Type::sequence));
    if (!type || sizes.size() != strides.size()) malformed();

    // Doubles cannot overflow here, and are exact up to any size that a storage can have.
    auto last = static_cast<double>(offset);
    double elements = 1;
    for (size_t i = 0; i < sizes.size(); ++i) {
      last += static_cast<double>(sizes[i] - 1) * static_cast<double>(strides[i]);
      elements *= static_cast<double>(std::max<int64_t>(sizes[i], 1));
    }
    // Views cost nothing until they are converted or copied.
    zip_.check_expansion(elements_ += elements, "elements");
    const Tensor values = storage(id, *type);
    if (std::ranges::count(sizes, 0) > 0) return at::empty(sizes, *type);
    if (last >= static_cast<double>(values.numel())) {
      fail("the tensor ", name(), " reaches past the end of its storage");
    }
    const Tensor view = values.as_strided(sizes, strides, offset);
    const size_t flags = typed ? 6 : 7;
    return flags < arguments.items.size() ? flagged(view, *arguments.items[flags]) : view;
  }

  // A conjugate or a negation can be saved without having been carried out.
  Tensor flagged(Tensor tensor, const Pickled& flags) const {
    if (flags.items.size() > 4) malformed();
    for (size_t i = 0; i < flags.items.size(); i += 2) {
      const std::string_view flag = item(flags, i, Type::text).text;
      if (flag != "conj" && flag != "neg") malformed();
      if (count(flags, i + 1) != 0) tensor = flag == "conj" ? tensor.conj() : at::_neg_view(tensor);
    }
    return tensor;
  }

  std::string name() const {
    std::string name;
    for (const Pickled& key : path_) {
      if (key.type != Type::text && key.type != Type::integer) {
        fail("a tensor's key is neither a string nor an integer");
      }
      if (&key != &path_.front()) name += '.';
      name += key.type == Type::text ? key.text.substr(0, max_saved_name + 1)
                                     : std::string_view(std::to_string(key.integer));
      if (name.size() > max_saved_name)
        fail("a name is past the limit of ", max_saved_name, " bytes");
    }
    if (name.find('\0') != std::string::npos) fail("a name has a zero byte in it");
    return name;
  }

  void add(const Pickled& call) {
    if (tensors_.size() == max_saved_tensors)
      fail("it has over the limit of ", max_saved_tensors, " tensors");
    if (!names_.insert(name()).second) fail("two of its tensors have the name ", name());
    const bool is_parameter = call.items[0]->text.starts_with(parameter_rebuilder);
    tensors_.add(name(), rebuild(is_parameter ? item(*call.items[1], 0, Type::call) : call));
  }

  void visit(const Pickled& value, size_t depth) {
    if (depth > max_saved_depth) fail("it is nested past the limit of ", max_saved_depth, " deep");
    // A small file can name one list twice at each of many levels.
    if (++visits_ > max_pickle_steps)
      fail("it has over the limit of ", max_pickle_steps, " values");
    if (value.type == Type::call && value.items[0]->text.starts_with("torch._utils.")) add(value);
    const bool keyed = value.type == Type::dictionary;
    if (!keyed && value.type != Type::sequence) return;
    for (size_t i = 0; i < value.items.size(); ++i) {
      const Pickled index{.type = Type::integer, .integer = static_cast<int64_t>(i)};
      const Pickled& key = keyed ? *value.items[i++] : index;
      path_.push_back({.type = key.type, .integer = key.integer, .text = key.text});
      visit(*value.items[i], depth + 1);
      path_.pop_back();
    }
  }

  PytorchZip& zip_;
  std::map<std::string_view, Tensor> storages_;
  std::set<std::string_view> flag_storages_;
  std::vector<Pickled> path_;
  std::set<std::string> names_;
  size_t visits_ = 0;
  double elements_ = 0;
  NamedTensors tensors_;
};

}  // namespace

std::optional<at::ScalarType> pytorch_dtype_named(std::string_view name) {
  for (const SavedType& saved : saved_types) {
    if (!name.empty() && (name == saved.dtype || name == saved.storage)) return saved.type;
  }
  return std::nullopt;
}

Tensor widened_for_q(const Tensor& tensor) {
  const at::ScalarType type = tensor.scalar_type();
  if (std::ranges::count(tensor::dtypes(), type, &tensor::Dtype::type) > 0) return tensor;
  if (type == at::kUInt64) fail("q has no type for unsigned 64-bit integers");
  const at::ScalarType wider = tensor.is_floating_point() ? at::kFloat : at::kLong;
  tensor::check_dense_fits(tensor.sizes(), wider);
  return tensor.to(wider);
}

bool is_pytorch_file(const Path& path) {
  std::ifstream stream = open_regular_file(path);
  const std::string start = first_bytes(stream);
  if (start.starts_with("version https://git-lfs")) {
    fail("cannot load ", path.string(), ": it is a Git LFS pointer; fetch it with git lfs pull");
  }
  return start.starts_with("PK\3\4") || is_before_zip_format(start);
}

NamedTensors read_pytorch(std::istream& stream) {
  if (is_before_zip_format(first_bytes(stream))) {
    fail("it has the format of PyTorch before 1.6; load it in Python and torch.save it again");
  }
  PytorchZip zip(stream);
  switch (zip.content()) {
    case PytorchZip::Content::compiled:
      fail("it is an AOTInductor package, which is code; if you trust it, use .kiln.exported");
    case PytorchZip::Content::program:
      fail("it is a torch.export program; save its state_dict with torch.save, or compile it ",
           "with AOTInductor for .kiln.exported");
    case PytorchZip::Content::script:
      fail("it is a TorchScript archive, which is code; save its weights with ",
           "torch.save(torch.jit.load(file).state_dict(), other)");
    case PytorchZip::Content::saved:
      break;
  }
  if (zip.has("byteorder") && zip.string("byteorder") != "little") {
    fail("it was saved on a big-endian machine");
  }
  const std::string bytes = zip.string("data.pkl");
  const Pickle pickle(bytes, check_saved_global);
  return SavedTensors(zip).gather(pickle.root());
}

NamedTensors read_pytorch(const Path& path) {
  std::ifstream stream = open_regular_file(path);
  return reading(path, [&] { return read_pytorch(stream); });
}

}  // namespace kiln::io
