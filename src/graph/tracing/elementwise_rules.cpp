// Arithmetic, comparisons and activations.
#include <numbers>

#include "graph/tracing/call.h"
#include "graph/tracing/memory.h"

namespace kiln::graph {
namespace {

using runtime::Activation;
using runtime::Binary;

using Formula = std::function<Term(const Call&, const Term& self)>;

void add_formula(Rules& rules, const char* name, Formula formula, int gives = Rule::numbers) {
  rules[name] = {[formula = std::move(formula)](const Call& call) {
                   return Terms{formula(call, call.term("self"))};
                 },
                 gives};
}

Term unary(Activation::Function function, const Term& x, double a = 0, double b = 0, double c = 0) {
  return apply({function, static_cast<float>(a), static_cast<float>(b), static_cast<float>(c)}, x);
}

Term truth_of(const Term& x) { return apply(Binary::differs, x, 0); }

Term raised(const Call& call, const Term& x) {
  const c10::IValue& exponent = call["exponent"];
  double power = NAN;
  if (!exponent.isTensor()) {
    power = call.number("exponent");
  } else if (exponent.toTensor().dim() == 0 && !call.is_traced(exponent.toTensor())) {
    power = exponent.toTensor().item<double>();
  }
  if (power == 2) return x * x;
  if (power == 3) return x * x * x;
  if (power == 0.5) return unary(Activation::sqrt, x);
  if (power == -0.5) return 1 / unary(Activation::sqrt, x);
  if (power == -1) return 1 / x;
  return apply(Binary::power, x, call.term("exponent"));
}

Term clamped(const Call& call, Term x) {
  const auto is_number = [&](const char* name) {
    return !call.has(name) || !call[name].isTensor();
  };
  if (is_number("min") && is_number("max")) {
    return unary(Activation::clamp, x, call.number("min", -HUGE_VAL), call.number("max", HUGE_VAL));
  }
  if (call.has("min")) x = apply(Binary::maximum, x, call.term("min"));
  return call.has("max") ? apply(Binary::minimum, x, call.term("max")) : x;
}

// A float holds integers exactly only up to 2^24, so one side must be known to be smaller.
void check_exact_comparison(const Call& call) {
  const auto is_inexact = [&](const char* name) {
    const c10::IValue& value = call[name];
    if (value.isTensor() && call.is_traced(value.toTensor())) return true;
    const double largest = value.isTensor()
                               ? value.toTensor().to(at::kDouble).abs().max().item<double>()
                               : std::abs(call.number(name));
    return largest >= 1 << 24;
  };
  const auto is_integral = [&](const char* name) {
    return call[name].isTensor() ? holds_indices(call[name].toTensor().scalar_type())
                                 : call[name].isInt();
  };
  if (is_integral("self") && is_integral("other") && is_inexact("self") && is_inexact("other")) {
    throw Unsupported("compares integers that may be large");
  }
}

void add_arithmetic(Rules& rules) {
  const auto scaled = [](const Call& call, const char* name) {
    const double alpha = call.number("alpha", 1);
    if (alpha == 1 || (call[name].isTensor() && call.is_traced(call[name].toTensor()))) {
      return call.term(name) * alpha;
    }
    return call[name].isTensor() ? call.term(call[name].toTensor() * alpha)
                                 : call.builder.constant(call.number(name) * alpha);
  };
  add_formula(rules, "add", [=](const Call& c, const Term& x) { return x + scaled(c, "other"); });
  add_formula(rules, "sub", [=](const Call& c, const Term& x) { return x - scaled(c, "other"); });
  add_formula(rules, "rsub",
              [=](const Call& c, const Term&) { return c.term("other") - scaled(c, "self"); });
  add_formula(
      rules, "mul", [](const Call& c, const Term& x) { return x * c.term("other"); },
      Rule::numbers | Rule::booleans);
  add_formula(rules, "div", [](const Call& c, const Term& x) {
    if (c.has("rounding_mode")) throw Unsupported("rounds a quotient");
    return x / c.term("other");
  });
  add_formula(rules, "pow", raised);
  add_formula(rules, "neg", [](const Call&, const Term& x) { return x * -1; });
  add_formula(rules, "reciprocal", [](const Call&, const Term& x) { return 1 / x; });
  add_formula(rules, "rsqrt",
              [](const Call&, const Term& x) { return 1 / unary(Activation::sqrt, x); });
  add_formula(rules, "log1p",
              [](const Call&, const Term& x) { return unary(Activation::log, x + 1); });
  add_formula(rules, "log2", [](const Call&, const Term& x) {
    return unary(Activation::log, x) * std::numbers::log2e;
  });
  add_formula(rules, "log10", [](const Call&, const Term& x) {
    return unary(Activation::log, x) * std::numbers::log10e;
  });
  add_formula(rules, "expm1",
              [](const Call&, const Term& x) { return unary(Activation::exp, x) + -1; });
  add_formula(rules, "ceil",
              [](const Call&, const Term& x) { return unary(Activation::floor, x * -1) * -1; });
  add_formula(rules, "round", [](const Call& c, const Term& x) {
    if (c.number("decimals", 0) != 0) throw Unsupported("rounds to decimals");
    return unary(Activation::round, x);
  });
  add_formula(rules, "sign", [](const Call& c, const Term& x) {
    return apply(Binary::less, c.builder.constant(0), x) - apply(Binary::less, x, 0);
  });
  add_formula(rules, "lerp", [](const Call& c, const Term& x) {
    return x + c.term("weight") * (c.term("end") - x);
  });
  add_formula(rules, "addcmul", [](const Call& c, const Term& x) {
    return x + c.term("tensor1") * c.term("tensor2") * c.number("value");
  });
  for (const char* name : {"clamp", "clamp_min", "clamp_max"}) add_formula(rules, name, clamped);
  for (const auto& [name, operation] :
       {std::pair("maximum", Binary::maximum), std::pair("minimum", Binary::minimum)}) {
    add_formula(
        rules, name,
        [operation](const Call& c, const Term& x) { return apply(operation, x, c.term("other")); },
        Rule::numbers | Rule::booleans);
  }
}

void add_logic(Rules& rules) {
  struct Comparison {
    const char* name;
    Binary operation;
    bool is_swapped;
  };
  for (const Comparison each : {Comparison{"lt", Binary::less, false},
                                {"le", Binary::at_most, false},
                                {"gt", Binary::less, true},
                                {"ge", Binary::at_most, true},
                                {"eq", Binary::equal, false},
                                {"ne", Binary::differs, false}}) {
    const auto compared = [each](const Call& call, const Term& x) {
      check_exact_comparison(call);
      const Term other = call.term("other");
      return each.is_swapped ? apply(each.operation, other, x) : apply(each.operation, x, other);
    };
    add_formula(rules, each.name, compared, Rule::numbers | Rule::booleans);
  }
  for (const std::string family : {"logical_", "bitwise_"}) {
    for (const auto& [name, operation] :
         {std::pair("and", Binary::multiply), std::pair("or", Binary::maximum),
          std::pair("xor", Binary::differs)}) {
      const auto combined = [operation](const Call& call, const Term& x) {
        return apply(operation, truth_of(x), truth_of(call.term("other")));
      };
      add_formula(rules, (family + name).c_str(), combined, Rule::booleans);
    }
    add_formula(
        rules, (family + "not").c_str(),
        [](const Call&, const Term& x) { return apply(Binary::equal, x, 0); }, Rule::booleans);
  }
  add_formula(
      rules, "isnan", [](const Call&, const Term& x) { return apply(Binary::differs, x, x); },
      Rule::booleans);
  add_formula(
      rules, "isinf",
      [](const Call&, const Term& x) {
        return apply(Binary::equal, unary(Activation::abs, x), HUGE_VAL);
      },
      Rule::booleans);
  rules["where"] = {[](const Call& c) {
                      return Terms{choose(c.term("condition"), c.term("self"), c.term("other"))};
                    },
                    Rule::numbers | Rule::booleans};
  add_formula(rules, "masked_fill", [](const Call& c, const Term& x) {
    return choose(c.term("mask"), c.term("value"), x);
  });
  add_formula(rules, "nan_to_num", [](const Call& c, const Term& x) {
    constexpr double largest = std::numeric_limits<float>::max();
    const auto replaced = [&](const Term& where, const char* name, double usual, const Term& rest) {
      return choose(where, c.builder.constant(c.number(name, usual)), rest);
    };
    const Term high = replaced(apply(Binary::equal, x, HUGE_VAL), "posinf", largest, x);
    const Term low = replaced(apply(Binary::equal, x, -HUGE_VAL), "neginf", -largest, high);
    return replaced(apply(Binary::differs, x, x), "nan", 0, low);
  });
}

void add_activations(Rules& rules) {
  // An activation, with the names of the arguments that become Activation's a and b.
  struct Plain {
    const char* name;
    Activation::Function function;
    const char *a = "", *b = "";
  };
  for (const Plain each : {Plain{"relu", Activation::relu},
                           {"silu", Activation::silu},
                           {"mish", Activation::mish},
                           {"sigmoid", Activation::sigmoid},
                           {"tanh", Activation::tanh},
                           {"log_sigmoid", Activation::logsigmoid},
                           {"abs", Activation::abs},
                           {"sqrt", Activation::sqrt},
                           {"exp", Activation::exp},
                           {"log", Activation::log},
                           {"erf", Activation::erf},
                           {"sin", Activation::sin},
                           {"cos", Activation::cos},
                           {"floor", Activation::floor},
                           {"hardtanh", Activation::clamp, "min_val", "max_val"},
                           {"leaky_relu", Activation::leaky, "negative_slope"},
                           {"softplus", Activation::softplus, "beta", "threshold"},
                           {"hardshrink", Activation::hardshrink, "lambd"},
                           {"softshrink", Activation::softshrink, "lambd"},
                           {"threshold", Activation::threshold, "threshold", "value"}}) {
    add_formula(rules, each.name, [each](const Call& c, const Term& x) {
      return unary(each.function, x, c.number(each.a, 0), c.number(each.b, 0));
    });
  }
  add_formula(rules, "gelu", [](const Call& c, const Term& x) {
    const bool is_exact = c["approximate"].toStringView() == "none";
    return unary(is_exact ? Activation::gelu : Activation::gelu_tanh, x);
  });
  add_formula(rules, "elu", [](const Call& c, const Term& x) {
    const double scale = c.number("scale");
    return unary(Activation::elu, x, c.number("alpha") * scale, c.number("input_scale"), scale);
  });
  add_formula(rules, "celu", [](const Call& c, const Term& x) {
    return unary(Activation::elu, x, c.number("alpha"), 1 / c.number("alpha"), 1);
  });
  add_formula(rules, "rrelu", [](const Call& c, const Term& x) {
    if (c.flag("training")) throw Unsupported("is random");
    return unary(Activation::leaky, x, (c.number("lower") + c.number("upper")) / 2);
  });
  add_formula(rules, "_prelu_kernel", [](const Call& c, const Term& x) {
    const Tensor& slopes = c["weight"].toTensor();
    if (slopes.numel() == 1) return unary(Activation::leaky, x, c.fixed(slopes).item<double>());
    return choose(apply(Binary::less, x, 0), x * c.term(slopes), x);
  });
  const auto hard_sigmoid = [](const Term& x) {
    return unary(Activation::clamp, x * (1.0 / 6) + 0.5, 0, 1);
  };
  add_formula(rules, "hardsigmoid", [=](const Call&, const Term& x) { return hard_sigmoid(x); });
  add_formula(rules, "hardswish", [=](const Call&, const Term& x) { return x * hard_sigmoid(x); });
  add_formula(rules, "glu", [](const Call& c, const Term& x) {
    const Tensors halves = x.addresses.chunk(2, c["dim"].toInt());
    return x.with(halves[0]) * unary(Activation::sigmoid, x.with(halves[1]));
  });
}

}  // namespace

void add_elementwise_rules(Rules& rules) {
  add_arithmetic(rules);
  add_logic(rules);
  add_activations(rules);
}

}  // namespace kiln::graph
