// `bind`: reads a scaler's statistics and an encoder's categories from q, for train::bound_model.
#include "train/fit/bind.h"

#include "api/inspection/workflow_options.h"
#include "api/tables/catalog.h"
#include "data/role_options.h"
#include "encoding/cells.h"
#include "score_api/q_table.h"

namespace kiln::api {
namespace {

// By column. A list that was given alone is kept apart.
template <bool takes_list>
struct CategoryLists {
  std::optional<data::GivenCategories> listed;
  std::map<std::string, data::GivenCategories> by_column;
};

struct SchemaTable {
  std::shared_ptr<const Value> table;
};

std::optional<data::GivenCategories> read_category_list(View given) {
  const Value held = is_enumerated(given) ? enumerated_values(given) : Value::retain(given);
  const View items = held;
  const int type = std::abs(items.type());
  if (type == k::type::list || type == k::type::guid || type > k::type::time ||
      items.count() == 0) {
    return std::nullopt;
  }
  if (items.count() > data::Encoding::max_index) {
    fail("a list of categories has more than the limit of ", data::Encoding::max_index, " items");
  }
  const data::Column column{.type = static_cast<data::Type>(type), .items = items.data()};
  data::GivenCategories categories{.type = column.type};
  for (int64_t i = 0; i < items.count(); ++i) {
    const bool has_no_name = categories.names.emplace_back(data::category_at(column, i)).empty();
    if (has_no_name && !data::is_text(column.type) &&
        data::flaw_at(column, i, 0) != std::string_view("a null")) {
      fail("an infinity cannot be a category");
    }
  }
  return categories;
}

}  // namespace
}  // namespace kiln::api

// These options are only ever read, so each is written as its default.
namespace kiln::args {

template <>
struct Codec<data::GivenNumbers> {
  static std::string expected() { return "numbers, or a dictionary of them by column"; }

  static std::optional<data::GivenNumbers> read(View value, Objects& objects) {
    using List = Codec<std::vector<double>>;
    data::GivenNumbers given;
    if (value.is_null()) return given;
    if (auto numbers = List::read(value, objects)) {
      given.listed = std::move(*numbers);
      return given;
    }
    if (!k::Entries::fits(value)) return std::nullopt;
    for (const auto& [name, own] : k::Entries(value)) {
      auto numbers = List::read(own, objects);
      if (!numbers) fail_mismatch(text("the figure for `", name), List::expected(), own, objects);
      given.by_column.emplace(name, std::move(*numbers));
    }
    return given;
  }

  static Value write(const data::GivenNumbers&) { return k::null(); }
};

template <bool takes_list>
struct Codec<api::CategoryLists<takes_list>> {
  using Lists = api::CategoryLists<takes_list>;
  static constexpr const char* list = "a list of symbols or other atoms";

  static std::string expected() {
    return takes_list ? text(list, ", or a dictionary of them") : "a dictionary of lists by column";
  }

  static std::optional<Lists> read(View value, Objects& objects) {
    Lists lists;
    if (value.is_nothing()) return lists;
    if (!value.is_dictionary()) {
      if (takes_list) lists.listed = api::read_category_list(value);
      return lists.listed ? std::optional(std::move(lists)) : std::nullopt;
    }
    if (!k::Entries::fits(value)) return std::nullopt;
    for (const auto& [name, own] : k::Entries(value)) {
      auto categories = api::read_category_list(own);
      if (!categories) fail_mismatch(text("the categories of `", name), list, own, objects);
      lists.by_column.emplace(name, std::move(*categories));
    }
    return lists;
  }

  static Value write(const Lists&) { return k::null(); }
};

template <>
struct Codec<api::SchemaTable> {
  static std::string expected() { return "a table"; }

  static std::optional<api::SchemaTable> read(View value, Objects&) {
    if (value.is_nothing()) return api::SchemaTable();
    if (!api::is_any_table(value)) return std::nullopt;
    return api::SchemaTable{std::make_shared<Value>(Value::retain(value))};
  }

  static Value write(const api::SchemaTable&) { return k::null(); }
};

}  // namespace kiln::args

namespace kiln::api {
namespace {

struct BindOptions : data::Roles {
  data::GivenNumbers mean, deviation;
  CategoryLists<false> categories;
  CategoryLists<true> classes;
  std::optional<std::string> output;
  std::vector<int64_t> results{0};
  SchemaTable schema;
};

template <class T>
args::Field role_option(const char* name, T data::Roles::* member, const char* help) {
  return args::option<BindOptions, T>(name, member, help);
}

// An option that means what it does in `fit`, and has the same limits.
template <class T>
args::Field fit_role_option(const char* name, T data::Roles::* member) {
  const args::Field& original = data::roles_signature().field(name);
  args::Field field = role_option(name, member, original.help.c_str());
  std::tie(field.low, field.high, field.choices) =
      std::tie(original.low, original.high, original.choices);
  return field;
}

data::Binding binding_of(Call& call, const BindOptions& options) {
  data::Binding binding{.roles = static_cast<const data::Roles&>(options),
                        .mean = options.mean,
                        .deviation = options.deviation,
                        .categories = options.categories.by_column,
                        .classes = options.classes.by_column,
                        .output = options.output};
  data::Roles& roles = binding.roles;
  if (roles.y.empty()) roles.y = {"prediction"};
  if (const auto& classes = options.classes.listed) {
    for (const std::string& name : roles.y) binding.classes.emplace(name, *classes);
  }
  if (!options.schema.table) return binding;
  const QTable table(call, *options.schema.table, "schema");
  for (const auto* names : {&roles.x, &roles.y}) {
    for (const std::string& name : *names) {
      if (!table.has_column(name)) continue;
      const data::Column& column = table.column(name);
      binding.schema[name] = {.name = name, .type = column.type, .width = column.width};
    }
  }
  return binding;
}

Value bind_module(Call& call, View first) {
  const nn::ModulePointer module = call.need<nn::ModulePointer>(first, "the first argument");
  const auto options = bind_signature().read<BindOptions>(call.argument(1), call);
  return call.handle(std::make_shared<train::Model>(
      train::bound_model(*module, binding_of(call, options), options.results)));
}

}  // namespace

const args::Signature& bind_signature() {
  using args::option;
  using data::Roles;
  static const args::Signature signature = args::describe<BindOptions>({
      role_option("x", &Roles::x, "feature columns, in the network's order"),
      role_option("y", &Roles::y, "names for the outputs; by default `prediction"),
      fit_role_option("by", &Roles::by),
      role_option("time", &Roles::time, "the column that orders each group"),
      fit_role_option("window", &Roles::window),
      fit_role_option("encode", &Roles::encode),
      fit_role_option("nulls", &Roles::nulls),
      option("mean", &BindOptions::mean, "a scaler's means: by column, or a list in x's order"),
      option("deviation", &BindOptions::deviation, "its deviations, likewise"),
      option("categories", &BindOptions::categories,
             "an encoder's categories by column, each in the network's order"),
      option("classes", &BindOptions::classes,
             "the classes that the outputs stand for, in order: a list, or one for each of y"),
      option("output", &BindOptions::output,
             "what the network gives; by default values, or logits if there are classes")
          .one_of({"values", "logits", "probabilities"}),
      option("results", &BindOptions::results, "which of its results are the outputs, from 0")
          .at_least(0),
      option("schema", &BindOptions::schema,
             "a table that shows the types of temporal columns, and the lengths of vectors"),
  });
  return signature;
}

void add_bind_functions(Functions& functions) {
  add(functions, {{"bind", "[module;opts]",
                   "Makes a model that reads a table's columns, from a network trained elsewhere.",
                   bind_module, Access::reads, 2}});
}

}  // namespace kiln::api
