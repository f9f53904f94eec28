// Binds q values to a module's, loss's or optimizer's options, to a row of the op table, or to an
// ATen operator. Nothing is built or run. The input is a byte for which of those, two for which
// one, and then the arguments.
#include "args/reader.h"
#include "core/list.h"
#include "fuzz.h"
#include "host/host.h"
#include "nn/kind.h"
#include "ops/aten/invocation.h"
#include "ops/caller.h"
#include "optim/rule.h"

namespace {

using namespace kiln;
using Words = std::vector<std::string>;

// A general list of one long is a handle on one of a few tensors.
class FewTensors final : public args::Objects {
 public:
  std::any resolve(k::View value) override {
    if (!value.is_general_list() || value.count() != 1) return {};
    const auto id = value.child(0).integer();
    if (!id) return {};
    return tensors_[static_cast<uint64_t>(*id) % tensors_.size()];
  }
  std::string describe(k::View value) override { return k::describe(value); }
  std::optional<k::Value> dimension_indices(k::View) override { return std::nullopt; }

 private:
  Tensors tensors_{at::ones({2, 2}),
                   at::ones({}),
                   at::ones({3}, at::kLong),
                   at::ones({2}, at::kBool),
                   at::ones({2, 0, 2}),
                   at::ones({1}).expand({2, 2}),
                   at::eye(2).to_sparse(),
                   at::ones({2}, at::kComplexFloat),
                   at::ones({2}).requires_grad_(),
                   Tensor()};
};

// Makes a value from any bytes, which are followed by endless zeros. Few mutations of a -9!
// message would still be one.
class ValueMaker {
 public:
  explicit ValueMaker(std::string_view bytes) : rest_(bytes) {}

  size_t byte() {
    const std::string_view taken = take(1);
    return taken.empty() ? 0 : static_cast<uint8_t>(taken[0]);
  }

  template <class Table>
  const auto& pick(const Table& table) {
    const size_t low = byte();
    return table[(low + 256 * byte()) % table.size()];
  }

  // Adds to the symbols that it knows.
  void learn(const std::string& word) { words_.push_back(word); }

  std::vector<q::Value> rest() {
    std::vector<q::Value> all;
    while (!rest_.empty()) all.push_back(value());
    return all;
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class Make>
  q::Value list(size_t count, Make make) {
    return q::generate(static_cast<q::Count>(count), [&](q::Count) { return make(); });
  }

  q::Value word() { return q::symbol(words_[byte() % words_.size()]); }

  q::Value raw_atom() {
    const auto type = static_cast<int>(byte() % q::type::enumeration);
    if (!q::is_item_type(type) || type == q::type::symbol) return q::symbol(take(byte() % 16));
    if (type == q::type::boolean) return q::boolean(byte() % 2 != 0);
    q::Value atom = q::new_atom(-type);
    std::ranges::copy(take(q::item_width(type)), atom.data<char>());
    return atom;
  }

  q::Value value() {
    constexpr size_t forms = 12, most_values = 200;
    if (++values_ > most_values) rest_ = {};
    const size_t code = byte(), count = code / forms % 6;
    const auto any = [this] { return value(); };
    switch (code % forms) {
      case 0:
        return q::int64(static_cast<int64_t>(code / forms));
      case 1:
        return q::decode_from_file(take(byte()));
      case 2:
        return q::float64(static_cast<double>(byte()) / 16 - 2);
      case 3:
        return q::boolean(count % 2 != 0);
      case 4:
        return word();
      case 5:
        return raw_atom();
      case 6:
        return q::to_general(q::enlist(q::int64(static_cast<int64_t>(code / forms))));
      case 7:
        return list(count, any);
      case 8:
        return list(count, [this] { return q::int64(static_cast<int64_t>(byte()) - 2); });
      case 9:
        // Each repeat multiplies the size of an array.
        return ++repeats_ > 4 ? value() : list(count, [repeated = value()] { return repeated; });
      case 10: {
        const q::Value names = list(count, [this] { return word(); });
        return q::make_dictionary(names, list(count, any));
      }
      default:
        return count % 2 == 0 ? q::identity() : q::int64(kdb::null_long);
    }
  }

  std::string_view rest_;
  size_t values_ = 0, repeats_ = 0;
  Words words_{"", "float", "long", "cpu", "grad", "sparse", "sum", "none"};
};

void bind_options(const args::Signature& signature, ValueMaker& maker, args::Objects& objects) {
  for (const args::Field& field : signature.fields()) {
    maker.learn(field.name);
    for (const std::string& choice : field.choices) maker.learn(choice);
  }
  const q::Value given = q::list_of(maker.rest());
  args::Reader reader(k::View(given.get()), objects);
  const k::Views arguments = reader.rest();
  accepts<Error>([&] { signature.update(signature.example(), arguments, objects); });
  signature.dump(signature.bind(arguments, objects), false);
}

void bind_op(ValueMaker& maker, args::Objects& objects) {
  static const auto callers = [] {
    std::deque<ops::Caller> all;
    for (const ops::Op& op : ops::ktorch_ops()) all.emplace_back(op);
    for (const ops::Op& op : ops::ops_beyond_ktorch()) all.emplace_back(op);
    return all;
  }();
  const ops::Caller& caller = maker.pick(callers);
  const std::vector<q::Value> all = maker.rest();
  const q::Value given = all.size() == 1 ? all[0] : q::list_of(all);
  caller.bind(k::View(given.get()), objects);
}

void bind_operator(ValueMaker& maker, args::Objects& objects) {
  static const Words names = ops::aten::callable_names();
  const std::string& name = maker.pick(names);
  for (const ops::Schema* schema : ops::aten::find(name)) {
    for (const ops::Argument& argument : schema->arguments) maker.learn(argument.name);
  }
  std::vector<q::Value> all = maker.rest();
  all.insert(all.begin(), q::symbol(name));
  const q::Value given = q::list_of(all);
  ops::aten::bind(k::View(given.get()), objects);
}

void bind_any(ValueMaker maker) {
  static FewTensors objects;
  switch (maker.byte() % 5) {
    case 0:
      return bind_options(maker.pick(nn::module_kinds()).signature, maker, objects);
    case 1:
      return bind_options(maker.pick(nn::loss_kinds()).signature, maker, objects);
    case 2:
      return bind_options(maker.pick(optim::all_rules()).signature, maker, objects);
    case 3:
      return bind_op(maker, objects);
    default:
      return bind_operator(maker, objects);
  }
}

}  // namespace

void fuzz_binder(std::string_view input) {
  accepts<q::Error>(
      [&] { accepts<c10::Error>([&] { accepts<Error>([&] { bind_any(ValueMaker(input)); }); }); });
}
