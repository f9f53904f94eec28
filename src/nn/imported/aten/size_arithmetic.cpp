// Python's operators on sizes. Doubles hold any size exactly, and cannot overflow or trap.
#include "nn/imported/aten/nodes.h"

namespace kiln::nn::imported {
namespace {

enum class Gives { like_operands, integer, number, flag };

struct SizeOperator {
  std::string_view name;
  size_t operands;
  Gives gives;
  double (*apply)(double, double);
};

constexpr SizeOperator size_operators[] = {
    {"_operator.add", 2, Gives::like_operands, [](double a, double b) { return a + b; }},
    {"_operator.sub", 2, Gives::like_operands, [](double a, double b) { return a - b; }},
    {"_operator.mul", 2, Gives::like_operands, [](double a, double b) { return a * b; }},
    {"_operator.pow", 2, Gives::like_operands, [](double a, double b) { return std::pow(a, b); }},
    {"_operator.floordiv", 2, Gives::like_operands,
     [](double a, double b) { return std::floor(a / b); }},
    {"_operator.mod", 2, Gives::like_operands,
     [](double a, double b) { return a - b * std::floor(a / b); }},
    {"_operator.truediv", 2, Gives::number, [](double a, double b) { return a / b; }},
    {"_operator.neg", 1, Gives::like_operands, [](double a, double) { return -a; }},
    {"_operator.pos", 1, Gives::like_operands, [](double a, double) { return a; }},
    {"_operator.eq", 2, Gives::flag, [](double a, double b) -> double { return a == b; }},
    {"_operator.ne", 2, Gives::flag, [](double a, double b) -> double { return a != b; }},
    {"_operator.lt", 2, Gives::flag, [](double a, double b) -> double { return a < b; }},
    {"_operator.le", 2, Gives::flag, [](double a, double b) -> double { return a <= b; }},
    {"_operator.gt", 2, Gives::flag, [](double a, double b) -> double { return a > b; }},
    {"_operator.ge", 2, Gives::flag, [](double a, double b) -> double { return a >= b; }},
    {"math.trunc", 1, Gives::integer, [](double a, double) { return std::trunc(a); }},
    {"math.floor", 1, Gives::integer, [](double a, double) { return std::floor(a); }},
    {"math.ceil", 1, Gives::integer, [](double a, double) { return std::ceil(a); }},
    {"torch.sym_int", 1, Gives::integer, [](double a, double) { return std::trunc(a); }},
    {"torch.sym_float", 1, Gives::number, [](double a, double) { return a; }},
    {"torch.sym_not", 1, Gives::flag, [](double a, double) -> double { return a == 0; }},
    {"torch.sym_max", 2, Gives::like_operands, [](double a, double b) { return std::max(a, b); }},
    {"torch.sym_min", 2, Gives::like_operands, [](double a, double b) { return std::min(a, b); }},
    {"torch._sym_sqrt", 1, Gives::number, [](double a, double) { return std::sqrt(a); }},
};

c10::IValue size_result(Gives gives, double result) {
  if (gives == Gives::flag) return result != 0;
  if (gives == Gives::number) return result;
  if (!(std::abs(result) < 0x1p53) || result != std::trunc(result)) {
    fail("a size would be ", result);
  }
  return static_cast<int64_t>(result);
}

}  // namespace

Kernel prepare_size_arithmetic(const Operation& node) {
  const auto* known = std::ranges::find(size_operators, node.name, &SizeOperator::name);
  if (known == std::end(size_operators)) return {};
  std::vector<Item> operands;
  for (const Attribute& attribute : node.attributes) {
    if (attribute.is_list || attribute.items.size() != 1) fail("with ", printable(attribute.name));
    operands.push_back(attribute.items.front());
  }
  if (operands.size() != known->operands) fail("with ", counted(std::ssize(operands), "operand"));
  return [known, operands](const Frame& in) {
    const at::Scalar a = item_value(operands.front(), &in).toScalar();
    const at::Scalar b = item_value(operands.back(), &in).toScalar();
    const Gives like = a.isFloatingPoint() || b.isFloatingPoint() ? Gives::number : Gives::integer;
    return Stack{size_result(known->gives == Gives::like_operands ? like : known->gives,
                             known->apply(a.toDouble(), b.toDouble()))};
  };
}

}  // namespace kiln::nn::imported
