#include "io/pickled_tensors.h"

#include <map>
#include <set>

#include "io/pytorch_zip.h"
#include "tensor/convert.h"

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
    {"torch.uint64", "", at::kUInt64},
    {"torch.float8_e4m3fn", "", at::kFloat8_e4m3fn},
    {"torch.float8_e4m3fnuz", "", at::kFloat8_e4m3fnuz},
    {"torch.float8_e5m2", "", at::kFloat8_e5m2},
    {"torch.float8_e5m2fnuz", "", at::kFloat8_e5m2fnuz},
    {"torch.float8_e8m0fnu", "", at::kFloat8_e8m0fnu},
};

constexpr std::string_view earliest_rebuilder = "torch._utils._rebuild_tensor";
constexpr std::string_view typed_rebuilder = "torch._utils._rebuild_tensor_v2";
constexpr std::string_view untyped_rebuilder = "torch._utils._rebuild_tensor_v3";
// This one takes another rebuilder, a class, and that rebuilder's arguments.
constexpr std::string_view subclass_rebuilder = "torch._tensor._rebuild_from_type";
// These take a tensor as their first argument.
constexpr std::string_view wrapping_rebuilders[] = {
    "torch._utils._rebuild_parameter", "torch._utils._rebuild_parameter_with_state",
    "torch._utils._rebuild_device_tensor_from_cpu_tensor"};

bool is_pickled_tensor(const Pickled& value) {
  if (value.type != Pickled::Type::call) return false;
  const std::string_view function = value.items[0]->text;
  return function.starts_with("torch._utils._rebuild_") || function.starts_with(subclass_rebuilder);
}

class TensorGatherer {
 public:
  TensorGatherer(const ReadStorage& read_storage, uint64_t file_size)
      : read_storage_(read_storage), file_size_(file_size) {}

  NamedTensors gather(const Pickled& root) && {
    visit(root, 0);
    return std::move(tensors_);
  }

 private:
  using Type = Pickled::Type;

  const Pickled& item(const Pickled& holder, size_t index, Type type) const {
    if (index >= holder.items.size() || holder.items[index]->type != type) malformed();
    return *holder.items[index];
  }

  [[noreturn]] void malformed() const { fail(subject(), " is malformed"); }

  int64_t count(const Pickled& holder, size_t index) const {
    const int64_t value = item(holder, index, Type::integer).integer;
    if (value < 0) malformed();
    return value;
  }

  std::vector<int64_t> counts(const Pickled& list) const {
    if (list.items.size() > tensor::max_dimensions) {
      fail(subject(), " is past the limit of ", tensor::max_dimensions, " dimensions");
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
    if (!bytes.defined()) bytes = read_storage_(key);
    const auto unit = pytorch_dtype_named(item(id, 1, Type::global).text).value_or(at::kByte);
    const auto unit_size = static_cast<int64_t>(at::elementSize(unit));
    if (bytes.numel() / unit_size != count(id, 4)) malformed();
    // Any byte but 0 or 1 in a bool is undefined behaviour.
    if (type == at::kBool && flag_storages_.insert(key).second) bytes = bytes.clamp_max(1);
    if (type != at::kBool && flag_storages_.contains(key)) malformed();
    const int64_t elements = bytes.numel() / static_cast<int64_t>(at::elementSize(type));
    return at::empty({0}, type).set_(bytes.storage(), 0, {elements}, {1});
  }

  Tensor unwrap(const Pickled& call) {
    std::string_view function = call.items[0]->text;
    const Pickled* arguments = call.items[1];
    for (size_t depth = 0; depth < max_saved_depth; ++depth) {
      if (function.starts_with(subclass_rebuilder)) {
        function = item(*arguments, 0, Type::global).text;
        arguments = &item(*arguments, 2, Type::sequence);
      } else if (std::ranges::count(wrapping_rebuilders, function) > 0) {
        const Pickled& inner = item(*arguments, 0, Type::call);
        function = inner.items[0]->text;
        arguments = inner.items[1];
      } else {
        return rebuild(function, *arguments);
      }
    }
    malformed();
  }

  // The arguments are (storage, offset, sizes, strides, gradient, hooks, dtype?, flags?).
  Tensor rebuild(std::string_view function, const Pickled& arguments) {
    const bool typed = function == typed_rebuilder || function == earliest_rebuilder;
    if (!typed && function != untyped_rebuilder) {
      fail(subject(), " needs ", function, "; only plain, dense tensors can be read");
    }
    const Pickled& id = item(item(arguments, 0, Type::persistent), 0, Type::sequence);
    const std::string_view dtype =
        (typed ? item(id, 1, Type::global) : item(arguments, 6, Type::global)).text;
    const auto type = pytorch_dtype_named(dtype);
    if (!type) fail(subject(), " has the dtype ", dtype, ", which is not supported");
    const int64_t offset = count(arguments, 1);
    const auto sizes = counts(item(arguments, 2, Type::sequence));
    const auto strides = counts(item(arguments, 3, Type::sequence));
    if (sizes.size() != strides.size()) malformed();

    // Doubles cannot overflow here, and are exact up to any size that a storage can have.
    auto last = static_cast<double>(offset);
    double elements = 1;
    for (size_t i = 0; i < sizes.size(); ++i) {
      last += static_cast<double>(sizes[i] - 1) * static_cast<double>(strides[i]);
      elements *= static_cast<double>(std::max<int64_t>(sizes[i], 1));
    }
    // Views cost nothing until they are converted or copied.
    check_expansion(elements_ += elements, "elements", file_size_);
    const Tensor values = storage(id, *type);
    if (std::ranges::count(sizes, 0) > 0) return at::empty(sizes, *type);
    if (last >= static_cast<double>(values.numel())) {
      fail(subject(), " reaches past the end of its storage");
    }
    const Tensor view = values.as_strided(sizes, strides, offset);
    const size_t flags = typed ? 6 : 7;
    return flags < arguments.items.size() ? flagged(view, *arguments.items[flags]) : view;
  }

  // A tensor can be saved with a lazy conjugation or negation still pending.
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
      if (&key != &path_.front()) name += '.';
      if (key.type == Type::text || key.type == Type::global) {
        name += key.text.substr(0, max_saved_name + 1);
      } else {
        name += (key.type == Type::integer ? "" : "#") + std::to_string(key.integer);
      }
      if (name.size() > max_saved_name)
        fail("a name is past the limit of ", max_saved_name, " bytes");
    }
    if (name.find('\0') != std::string::npos) fail("a name has a zero byte in it");
    return name;
  }

  std::string subject() const { return path_.empty() ? "its tensor" : "the tensor " + name(); }

  void add(const Pickled& call) {
    if (tensors_.size() == max_saved_tensors)
      fail("it has over the limit of ", max_saved_tensors, " tensors");
    if (!names_.insert(name()).second) fail("two of its tensors have the name ", name());
    tensors_.add(name(), unwrap(call));
  }

  void visit(const Pickled& value, size_t depth) {
    if (depth > max_saved_depth) fail("it is nested past the limit of ", max_saved_depth, " deep");
    // A small file can name one list twice at each of many levels.
    if (++visits_ > max_pickle_steps)
      fail("it has over the limit of ", max_pickle_steps, " values");
    if (is_pickled_tensor(value)) add(value);
    const bool keyed = value.type == Type::dictionary;
    if (!keyed && value.type != Type::sequence) return;
    for (size_t i = 0; i < value.items.size(); ++i) {
      // An item with no key, or with one such as a tuple, goes by its position.
      Pickled key{.type = Type::integer, .integer = static_cast<int64_t>(keyed ? i / 2 : i)};
      if (keyed) {
        const Pickled& given = *value.items[i++];
        key.type = given.type;
        key.text = given.text;
        if (given.type == Type::integer) key.integer = given.integer;
      }
      path_.push_back(std::move(key));
      visit(*value.items[i], depth + 1);
      path_.pop_back();
    }
  }

  const ReadStorage& read_storage_;
  uint64_t file_size_;
  std::map<std::string_view, Tensor> storages_;
  std::set<std::string_view> flag_storages_;
  std::vector<Pickled> path_;
  std::set<std::string> names_;
  size_t visits_ = 0;
  double elements_ = 0;
  NamedTensors tensors_;
};

// A file whose tensors were all inside skipped objects must not seem to have none.
[[noreturn]] void fail_inside_objects(const Pickle& pickle) {
  const auto is_module = [](const Pickled& value) {
    return value.type == Pickled::Type::global && value.text.starts_with("torch.nn.");
  };
  const auto module = std::ranges::find_if(pickle.values(), is_module);
  fail("its tensors are all inside Python objects",
       module == pickle.values().end() ? "" : text(" such as ", module->text),
       ", and no code is run; save the weights alone, not the whole model, with ",
       "torch.save(model.state_dict(), file)");
}

}  // namespace

std::optional<at::ScalarType> pytorch_dtype_named(std::string_view name) {
  for (const SavedType& saved : saved_types) {
    if (!name.empty() && (name == saved.dtype || name == saved.storage)) return saved.type;
  }
  return std::nullopt;
}

PickledTensors pickled_tensors(const Pickle& pickle, const ReadStorage& read_storage,
                               uint64_t file_size) {
  using Type = Pickled::Type;
  const Pickled& root = pickle.root();
  NamedTensors tensors = TensorGatherer(read_storage, file_size).gather(root);
  if (is_pickled_tensor(root)) return tensors[0];
  if (tensors.empty() &&
      std::ranges::count(pickle.values(), Type::persistent, &Pickled::type) > 0) {
    fail_inside_objects(pickle);
  }
  if (root.type != Type::dictionary && root.type != Type::sequence) {
    fail("it holds no tensor, dictionary or list; save a state_dict()");
  }
  return tensors;
}

}  // namespace kiln::io
