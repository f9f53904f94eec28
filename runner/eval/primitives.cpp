// The tables of operators and keywords that are written in C++. The rest are in prelude/.
#include "core/join.h"
#include "core/order.h"
#include "core/workspace.h"
#include "eval/apply.h"
#include "eval/evaluate.h"
#include "host/host.h"
#include "ipc/ipc.h"
#include "text/text.h"
#include "verbs/atomic.h"

namespace q {
namespace {

template <double (*function)(double)>
Value float_function(const Value& x) {
  return map_floats(x, function);
}

template <int derived_type>
Value through_iterator(const Value& function, const Value& x) {
  return call(derive(derived_type, function), x);
}

Value not_implemented(const Value&) { fail("nyi"); }

struct Entry {
  int code;
  Primitive primitive;
};

// Codes below 64 are those with which kdb+ serialises its own primitives.
constexpr Entry unary_entries[] = {
    {0, {"::", "", unchanged}},
    {1, {"flip", "+:", flip}},
    {2, {"neg", "-:", negate}},
    {3, {"first", "*:", first}},
    {4, {"reciprocal", "%:", reciprocal}},
    {5, {"where", "&:", where}},
    {6, {"reverse", "|:", reverse}},
    {7, {"null", "^:", nulls}},
    {8, {"group", "=:", group}},
    {10, {"hclose", ">:", close_handle}},
    {11, {"string", "$:", to_text}},
    {13, {"count", "#:", [](const Value& x) { return int64(count(x)); }}},
    {14, {"floor", "_:", round_down}},
    {15, {"not", "~:", logical_not}},
    {16, {"key", "!:", key}},
    {17, {"distinct", "?:", distinct}},
    {18, {"type", "@:", type_of}},
    {19, {"value", ".:", value_of}},
    {20, {"read0", "0::", read_lines}},
    {21, {"read1", "1::", read_bytes}},
    {23, {"avg", "", average}},
    {24, {"last", "", last}},
    {25, {"sum", "", sum}},
    {26, {"prd", "", product}},
    {27, {"min", "", minimum}},
    {28, {"max", "", maximum}},
    {29, {"exit", "", [](const Value& x) -> Value { exit_process(to_integer(x)); }}},
    {30, {"getenv", "", get_environment}},
    {31, {"abs", "", absolute}},
    {32, {"sqrt", "", float_function<std::sqrt>}},
    {33, {"log", "", float_function<std::log>}},
    {34, {"exp", "", float_function<std::exp>}},
    {35, {"sin", "", float_function<std::sin>}},
    {36, {"asin", "", float_function<std::asin>}},
    {37, {"cos", "", float_function<std::cos>}},
    {38, {"acos", "", float_function<std::acos>}},
    {39, {"tan", "", float_function<std::tan>}},
    {40, {"atan", "", float_function<std::atan>}},
    {41, {"enlist", "", enlist, nullptr, list_of}},
    {42, {"var", "", variance}},
    {43, {"dev", "", deviation}},
    {44, {"hopen", "", open_handle}},
    {64, {"til", "", til}},
    {65, {"ceiling", "", round_up}},
    {66, {"signum", "", signum}},
    {67, {"iasc", "", grade_up}},
    {68, {"idesc", "", grade_down}},
    {69, {"lower", "", lower}},
    {70, {"upper", "", upper}},
    {71, {"inv", "", matrix_inverse}},
    {72, {"attr", "", attribute_name}},
    {73, {"system", "", system_keyword}},
    {74, {"show", "", show}},
    {75, {"hdel", "", delete_file}},
    {76, {"hcount", "", file_size}},
    {77, {"ltime", "", [](const Value& x) { return shift_zone(x, true); }}},
    {78, {"gtime", "", [](const Value& x) { return shift_zone(x, false); }}},
    {79, {".Q.s", "", [](const Value& x) { return string(x.is_identity() ? "" : display(x)); }}},
    {80, {".runner.objects", "", [](const Value&) { return int64(workspace().objects); }}},
};

constexpr Entry binary_entries[] = {
    {0, {":", "", nullptr, assign_right}},
    {1, {"+", "", nullptr, add}},
    {2, {"-", "", nullptr, subtract}},
    {3, {"*", "", nullptr, multiply}},
    {4, {"%", "", nullptr, divide}},
    {5, {"&", "", nullptr, lesser}},
    {6, {"|", "", nullptr, greater}},
    {7, {"^", "", nullptr, fill}},
    {8, {"=", "", nullptr, equal}},
    {9, {"<", "", nullptr, less}},
    {10, {">", "", nullptr, more}},
    {11, {"$", "", nullptr, cast}},
    {12, {",", "", nullptr, join}},
    {13, {"#", "", nullptr, take}},
    {14, {"_", "", nullptr, drop}},
    {15, {"~", "", nullptr, [](const Value& x, const Value& y) { return boolean(matches(x, y)); }}},
    {16, {"!", "", nullptr, bang, bang_more}},
    {17, {"?", "", nullptr, question, question_more}},
    {18, {"@", "", nullptr, call, at_more}},
    {19, {".", "", nullptr, apply_list, dot_more}},
    {20, {"0:", "", nullptr, file_text}},
    {21, {"1:", "", nullptr, file_binary}},
    {22, {"2:", "", nullptr, dynamic_load}},
    {23, {"in", "", nullptr, member}},
    {24, {"within", "", nullptr, within}},
    {25, {"like", "", nullptr, like}},
    {26, {"bin", "", nullptr, bin}},
    {27, {"ss", "", nullptr, string_search}},
    {28, {"insert", "", nullptr, insert}},
    {29, {"wsum", "", nullptr, weighted_sum}},
    {30, {"wavg", "", nullptr, weighted_average}},
    {31, {"div", "", nullptr, integer_divide}},
    {32, {"xexp", "", nullptr, power}},
    {33, {"setenv", "", nullptr, set_environment}},
    {34, {"binr", "", nullptr, bin_right}},
    {35, {"cov", "", nullptr, covariance}},
    {36, {"cor", "", nullptr, correlation}},
    {64, {"<>", "~=", nullptr, not_equal}},
    {65, {"<=", "~>", nullptr, at_most}},
    {66, {">=", "~<", nullptr, at_least}},
    {67, {"mod", "", nullptr, modulo}},
    {68, {"vs", "", nullptr, split}},
    {69, {"sv", "", nullptr, unsplit}},
    {70, {"set", "", nullptr, set}},
    {71, {"upsert", "", nullptr, upsert}},
    {72, {"ssr", "", nullptr, nullptr, string_replace}},
    {73, {"each", "", nullptr, through_iterator<type::each>}},
    {74, {"peach", "", nullptr, through_iterator<type::each>}},
    {75, {"over", "", nullptr, through_iterator<type::over>}},
    {76, {"scan", "", nullptr, through_iterator<type::scan>}},
    {77, {"prior", "", nullptr, through_iterator<type::each_prior>}},
};

// Every code has a row, since an extension or a serialised message can supply any.
constexpr std::array<Primitive, 256> indexed_by_code(std::span<const Entry> entries) {
  std::array<Primitive, 256> table;
  table.fill({"", "::", not_implemented});
  for (const Entry& entry : entries) table[entry.code] = entry.primitive;
  return table;
}

constexpr auto unary_table = indexed_by_code(unary_entries);
constexpr auto binary_table = indexed_by_code(binary_entries);

}  // namespace

const Primitive& primitive_of(const Value& function) {
  return (function.is(type::unary) ? unary_table : binary_table)[function->g];
}

Value find_operator(std::string_view spelling) {
  const auto* found = std::ranges::find(binary_entries, spelling,
                                        [](const Entry& entry) { return entry.primitive.name; });
  return found == std::end(binary_entries) || is_letter(spelling[0])
             ? Value()
             : coded(type::binary, found->code);
}

void define_primitives() {
  const auto define = [](int function_type, std::span<const Entry> entries) {
    for (const auto& [code, primitive] : entries) {
      const std::string name(primitive.name);
      if (std::ranges::none_of(name, is_letter)) continue;
      GlobalName(name[0] == '.' ? name : ".q." + name).set(coded(function_type, code));
    }
  };
  define(type::unary, unary_entries);
  define(type::binary, binary_entries);
}

}  // namespace q
