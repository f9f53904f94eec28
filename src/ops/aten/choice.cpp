#include "ops/aten/choice.h"

#include "tensor/codecs.h"
#include "tensor/convert.h"

namespace kiln::ops::aten {
namespace {

// No operator has a use for more, and a long simple list would be taken apart atom by atom.
constexpr int64_t most_list_items = 1 << 20;

// What it costs to read a value as an argument, from the nearest match to the furthest.
enum Cost { exact, general, widened, as_tensor };

std::optional<int> when(bool fits, Cost cost) {
  return fits ? std::optional<int>(cost) : std::nullopt;
}

template <class T>
bool reads_as(k::View value, args::Objects& objects) {
  return args::Codec<T>::read(value, objects).has_value();
}

bool holds_tensors(Kind kind) { return kind == Kind::tensors || kind == Kind::indices; }

template <class Test>
bool is_list_of(k::View value, Test test) {
  return value.is_list() && value.count() <= most_list_items &&
         std::ranges::all_of(k::Items(value), test);
}

// Empty if the value cannot stand for the argument at all.
std::optional<int> conversion_cost(const Argument& argument, const Operand& operand,
                                   args::Objects& objects) {
  const k::View value = operand.view;
  if (operand.object.has_value()) {
    if (holds_tensors(argument.kind)) return when(std::any_cast<Tensors>(&operand.object), exact);
    return when(argument.kind == Kind::tensor && operand.tensor(), exact);
  }
  if (is_omitted(argument, value)) return argument.nullable ? exact : general;
  if (args::is_dimension_argument(argument.name)) {
    if (const auto indices = objects.dimension_indices(value)) {
      return conversion_cost(argument, {indices->view(), {}}, objects);
    }
  }
  switch (argument.kind) {
    case Kind::tensor:
      return when(tensor::is_array(value), value.is_atom() ? as_tensor : general);
    case Kind::tensors:
    case Kind::indices:
      return when(is_list_of(value,
                             [&](k::View item) {
                               return Operand{item, objects.resolve(item)}.tensor() ||
                                      tensor::is_array(item) ||
                                      (item.is_null() && argument.kind == Kind::indices);
                             }),
                  widened);
    case Kind::scalar:
      return when(reads_as<at::Scalar>(value, objects), general);
    case Kind::scalars:
      return when(
          is_list_of(value, [&](k::View item) { return reads_as<at::Scalar>(item, objects); }),
          general);
    case Kind::integer:
      return when(reads_as<int64_t>(value, objects), exact);
    case Kind::integers:
      return when(reads_as<Longs>(value, objects), value.is_atom() ? general : exact);
    case Kind::number:
      return when(reads_as<double>(value, objects), value.integer() ? widened : exact);
    case Kind::numbers:
      return when(reads_as<std::vector<double>>(value, objects), widened);
    case Kind::flag:
      return when(value.boolean().has_value(), exact);
    case Kind::word:
      return when(value.symbol() || value.string(), exact);
    default:  // any symbol, so that a misspelling is reported as such
      return when(value.symbol().has_value(), exact);
  }
}

struct Attempt {
  Choice choice;
  int cost = 0;
  // How many values were placed, and what then went wrong. The words are put together only if no
  // overload fits.
  size_t placed = 0;
  std::function<std::string()> mismatch;
};

// Beside a tensor, an atom goes to the overload for two tensors, as it does in Python. That one
// widens the result for a number that the tensor's type cannot hold.
bool prefers_tensor(const Schema& schema, const Argument& argument) {
  return schema.pointwise && argument.name == "other" && argument.kind == Kind::tensor;
}

Attempt attempt(const Schema& schema, std::span<const Operand> positional,
                std::span<const Keyword> keywords, args::Objects& objects) {
  const std::vector<Argument>& arguments = schema.arguments;
  Attempt result{.choice = {&schema, std::vector<const Operand*>(arguments.size())}};
  const auto place = [&](const Argument& argument, const Operand& operand) {
    const Operand*& taken = result.choice.operands[&argument - arguments.data()];
    if (taken) {
      result.mismatch = [&argument] { return argument.name + " is given twice"; };
    } else if (const auto cost = conversion_cost(argument, operand, objects)) {
      taken = &operand;
      result.cost += prefers_tensor(schema, argument) ? 0 : *cost;
      ++result.placed;
    } else {
      result.mismatch = [&argument, &operand, &objects] {
        return text(argument.name, " must be ", argument.expected(), ", got ",
                    objects.describe(operand.view));
      };
    }
  };

  for (size_t i = 0; i < positional.size() && !result.mismatch; ++i) {
    if (i < arguments.size() && !arguments[i].by_name_only) {
      place(arguments[i], positional[i]);
    } else {
      result.mismatch = [i, given = positional.size()] {
        return text("expected at most ", counted(static_cast<int64_t>(i), "argument"),
                    " by position, got ", given);
      };
    }
  }
  for (const Keyword& keyword : keywords) {
    if (result.mismatch) break;
    if (const Argument* argument = schema.find(keyword.name)) {
      place(*argument, keyword.operand);
    } else {
      result.mismatch = [&keyword] { return "there is no argument `" + keyword.name; };
    }
  }
  for (size_t i = 0; i < arguments.size() && !result.mismatch; ++i) {
    if (result.choice.operands[i] || arguments[i].has_default) continue;
    result.mismatch = [&argument = arguments[i]] { return argument.name + " is missing"; };
  }
  return result;
}

// q keeps only so much of a message. Overloads with outputs are the first to go.
[[noreturn]] void fail_choice(Schemas schemas, const std::string& mismatch) {
  constexpr size_t most_bytes = 900;
  const std::string name = schemas.front()->name;
  std::ranges::stable_partition(schemas, [](const auto* item) { return item->outputs == 0; });
  std::string message = text(name, ": ", mismatch.substr(0, 200), "; the signatures are ");
  for (const Schema* schema : schemas) {
    if (schema != schemas.front()) message += " | ";
    const std::string usage = schema->usage();
    if (message.size() + usage.size() > most_bytes) fail(message, "see help`aten`", name);
    message += usage;
  }
  fail(message);
}

}  // namespace

bool is_omitted(const Argument& argument, k::View value) {
  if (!argument.nullable && !argument.has_default) return false;
  if (!args::is_absent(value)) return false;
  // To a list, () is a list of none; and a null is a number wherever None is not allowed.
  const bool is_list = holds_tensors(argument.kind) || argument.kind == Kind::integers;
  if (is_list && value.is_empty_list()) return false;
  if (argument.kind == Kind::tensor && value.is_simple_list()) return false;
  return argument.nullable || argument.kind != Kind::scalar || !value.number();
}

Tensors handles_in(const Argument& argument, const Operand& operand, args::Objects& objects) {
  if (const Tensor* tensor = operand.tensor()) return {*tensor};
  if (const auto* vector = std::any_cast<Tensors>(&operand.object)) return *vector;
  Tensors tensors;
  if (!holds_tensors(argument.kind)) return tensors;
  for (const k::View item : k::Items(operand.view)) {
    const Operand member{item, objects.resolve(item)};
    if (member.tensor()) tensors.push_back(*member.tensor());
  }
  return tensors;
}

Choice choose(const Schemas& schemas, std::span<const Operand> positional,
              std::span<const Keyword> keywords, args::Objects& objects) {
  std::vector<Attempt> attempts;
  attempts.reserve(schemas.size());
  for (const Schema* schema : schemas) {
    attempts.push_back(attempt(*schema, positional, keywords, objects));
  }
  Attempt& best = *std::ranges::min_element(attempts, {}, [](const Attempt& item) {
    return std::tuple(bool(item.mismatch), -static_cast<int64_t>(item.placed), item.cost);
  });
  if (best.mismatch) fail_choice(schemas, best.mismatch());
  return std::move(best.choice);
}

}  // namespace kiln::ops::aten
