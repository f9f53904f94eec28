// This processor's kernels against the same arithmetic in doubles, at sizes that leave every sort
// of remainder.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "runtime/matrix.h"

namespace kiln::runtime {
namespace {

using Numbers = std::vector<float>;
using Exact = std::vector<double>;

Numbers drawn(int64_t count, float deviation = 1) {
  static std::mt19937 generator(1);  // NOLINT(bugprone-random-generator-seed): so that it repeats
  std::normal_distribution<float> normal(0, deviation);
  Numbers numbers(count);
  for (float& number : numbers) number = normal(generator);
  return numbers;
}

testing::AssertionResult are_close(const Numbers& found, const Exact& expected, double tolerance) {
  if (found.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (size_t i = 0; i < found.size(); ++i) {
    const double allowed = tolerance * (1 + std::abs(expected[i]));
    if (std::isnan(expected[i]) ? std::isnan(found[i])
                                : std::abs(found[i] - expected[i]) <= allowed)
      continue;
    return testing::AssertionFailure() << "at " << i << ", " << found[i] << " for " << expected[i];
  }
  return testing::AssertionSuccess();
}

// Each row as a narrow type holds it: with 8 bits of precision, or as a multiple of its largest
// over 127.
Exact rounded_rows(const Numbers& all, int64_t width, Precision precision) {
  Exact rounded;
  for (auto row = all.begin(); row != all.end(); row += width) {
    float largest = 1e-30F;
    for (const float x : std::span(row, width)) largest = std::max(largest, std::abs(x));
    for (const float x : std::span(row, width)) {
      const double unit = precision == Precision::int8 ? largest / 127.0
                          : x == 0                     ? 1
                                                       : std::exp2(std::logb(x) - 7);
      rounded.push_back(precision == Precision::float32 ? x : std::rint(x / unit) * unit);
    }
  }
  return rounded;
}

// Moves numbers away from halfway between two steps of int8, where rounding in floats may differ.
void avoid_halves(Numbers& all, int64_t width) {
  const Exact rounded = rounded_rows(all, width, Precision::int8);
  for (size_t i = 0; i < all.size(); ++i)
    all[i] = static_cast<float>(0.8 * all[i] + 0.2 * rounded[i]);
}

void check_product(Precisions precisions, int64_t in, int64_t out) {
  const Precision of_weights = std::max(precisions.weights, precisions.arithmetic);
  Numbers weights = drawn(out * in, 0.2F);
  avoid_halves(weights, in);
  const Numbers bias = drawn(out);
  const Exact exact_weights = rounded_rows(weights, in, out > 2 ? of_weights : Precision::float32);
  WeightStore store(0);
  const PackedWeights packed = pack_weights(weights, out, precisions, store);

  for (const int64_t rows : {1, 2, 5, 8, 13, 97}) {
    SCOPED_TRACE(testing::Message() << rows << " x " << in << " x " << out);
    const bool rectifies = rows % 2 == 1, has_addend = rows % 4 != 1;
    const int64_t stride = out + rows % 3;
    const Matrix matrix(packed, bias,
                        {{rectifies ? Activation::relu : Activation::tanh}, true, stride}, store);
    Numbers x = drawn(rows * in);
    for (size_t i = 0; i < x.size(); i += 3) x[i] = 0;
    avoid_halves(x, in);
    if (rows > 2) std::fill_n(x.begin(), in, 0);
    if (rows > 2) x[2 * in - 1] = NAN;
    const Exact exact_x = rounded_rows(x, in, out > 2 ? precisions.arithmetic : Precision::float32);
    const Numbers addend = drawn(rows * out);

    constexpr float untouched = 7;
    Exact expected(rows * stride, untouched);
    for (int64_t i = 0; i < rows * out; ++i) {
      const auto row = exact_x.begin() + i / out * in;
      const double sum = std::inner_product(row, row + in, exact_weights.begin() + i % out * in,
                                            double{bias[i % out]} + (has_addend ? addend[i] : 0));
      expected[i / out * stride + i % out] = !rectifies ? std::tanh(sum) : sum < 0 ? 0 : sum;
    }
    Numbers y(rows * stride, untouched), scratch(matrix.scratch_floats(), NAN);
    matrix.multiply({x.data(), rows, y.data(), scratch.data(), has_addend ? addend.data() : nullptr,
                     out, rows > 2});
    ASSERT_TRUE(are_close(y, expected, 1e-5));
  }
}

TEST(Kernels, ProductsInEachPrecision) {
  std::cout << "int8 and bfloat16: " << kernels().int8.name << ' ' << kernels().bfloat16.name
            << '\n';
  using enum Precision;
  for (const Precisions precisions :
       {Precisions{}, {bfloat16}, {int8}, {float32, bfloat16}, {float32, int8}}) {
    SCOPED_TRACE(testing::Message() << int(precisions.weights) << int(precisions.arithmetic));
    for (const auto& [in, out] :
         {std::pair(16, 3), {17, 16}, {35, 30}, {66, 40}, {33, 64}, {19, 120}, {70, 2}}) {
      check_product(precisions, in, out);
    }
  }
}

TEST(Kernels, TheLongestSumOfInt8DoesNotOverflow) {
  for (const int64_t in : {most_int8_inputs, most_int8_inputs + 1000}) {
    WeightStore store(0);
    const Numbers ones(3 * in, 1), bias(3);
    const Matrix matrix(pack_weights(ones, 3, {.arithmetic = Precision::int8}, store), bias, {},
                        store);
    Numbers y(3), scratch(matrix.scratch_floats());
    matrix.multiply({ones.data(), 1, y.data(), scratch.data()});
    EXPECT_TRUE(are_close(y, Exact(3, static_cast<double>(in)), 1e-6));
  }
}

TEST(Kernels, ProductsOfMatricesThatLieEitherWay) {
  for (const auto& [rows, depth, columns] :
       {std::array<int64_t, 3>{1, 1, 1}, {11, 5, 7}, {6, 33, 20}, {4, 16, 64}, {13, 18, 113}}) {
    const Numbers left = drawn(rows * depth), right = drawn(depth * columns), bias = drawn(columns);
    for (int turned = 0; turned < 4; ++turned) {
      const MatrixView a{left.data(), turned & 1 ? 1 : depth, turned & 1 ? rows : 1};
      const MatrixView b{right.data(), turned & 2 ? 1 : columns, turned & 2 ? depth : 1};
      Exact expected(rows * columns);
      for (int64_t i = 0; i < rows * columns; ++i) {
        expected[i] = turned > 0 ? bias[i % columns] : 0;
        for (int64_t k = 0; k < depth; ++k) {
          expected[i] += double{a.data[i / columns * a.row_stride + k * a.column_stride]} *
                         b.data[k * b.row_stride + i % columns * b.column_stride];
        }
      }
      Numbers result(rows * columns), scratch(product_scratch(depth));
      kernels().product(a, b, turned > 0 ? bias.data() : nullptr, rows, depth, columns,
                        result.data(), scratch.data());
      EXPECT_TRUE(are_close(result, expected, 1e-5)) << rows << ' ' << turned;
    }
  }
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

TEST(Kernels, Activations) {
  using Function = double (*)(double);
  const std::pair<Activation, Function> cases[]{
      {{Activation::relu}, [](double x) { return std::max(x, 0.0); }},
      {{Activation::clamp, -1, 2}, [](double x) { return std::clamp(x, -1.0, 2.0); }},
      {{Activation::elu, 1, 1, 1}, [](double x) { return x > 0 ? x : std::expm1(x); }},
      {{Activation::gelu}, [](double x) { return x * std::erfc(-x / std::sqrt(2)) / 2; }},
      {{Activation::silu}, [](double x) { return x * sigmoid(x); }},
      {{Activation::sigmoid}, sigmoid},
      {{Activation::tanh}, [](double x) { return std::tanh(x); }},
      {{Activation::softplus, 1, 200}, [](double x) { return std::log1p(std::exp(x)); }},
      {{Activation::sqrt}, [](double x) { return std::sqrt(x); }},
      {{Activation::round}, [](double x) { return std::rint(x); }}};
  Numbers x = drawn(95, 4);
  x.insert(x.end(), {0, 1e-6F, -100, 100, 2.5, NAN});
  for (const auto& [activation, function] : cases) {
    Numbers y(x.size());
    kernels().activate(activation, x.data(), std::ssize(x), y.data());
    Exact expected(x.size());
    std::ranges::transform(x, expected.begin(), function);
    EXPECT_TRUE(are_close(y, expected, 2e-6)) << int{activation.function};
  }
}

TEST(Kernels, WorkAlongRows) {
  for (const int64_t width : {3, 16, 37}) {
    Numbers x = drawn(2 * width), y(2 * width);
    x.back() = NAN;
    const Numbers scale = drawn(width), shift = drawn(width);
    const std::span row(x.data(), width);
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / static_cast<double>(width);
    double variance = 0, exponentials = 0;
    for (const double each : row) {
      variance += (each - mean) * (each - mean) / static_cast<double>(width);
      exponentials += std::exp(2 * each);
    }
    Exact normal(2 * width, NAN), shares(2 * width, NAN);
    for (int64_t i = 0; i < width; ++i) {
      normal[i] = (x[i] - mean) / std::sqrt(variance + 0.5) * scale[i] + shift[i];
      shares[i] = std::exp(2.0 * x[i]) / exponentials;
    }
    kernels().layer_norm(x.data(), 2, width, 0.5, scale.data(), shift.data(), y.data());
    EXPECT_TRUE(are_close(y, normal, 1e-5));
    kernels().softmax(x.data(), 2, width, 2, false, y.data());
    EXPECT_TRUE(are_close(y, shares, 1e-6));
    y.resize(2);
    kernels().reduce_rows(x.data(), 2, width, Numbers{0, 0}.data(), y.data());
    EXPECT_TRUE(are_close(y, {std::ranges::max(row), NAN}, 0));
    std::ranges::fill(x, -HUGE_VALF);
    kernels().reduce_rows(x.data(), 2, width, Numbers{0, 0}.data(), y.data());
    EXPECT_EQ(y[0], -HUGE_VALF);
  }
}

TEST(Kernels, RecurrentCells) {
  constexpr int64_t width = 21;
  Numbers gates = drawn(4 * width), hidden(width), cell(width);
  Numbers own = drawn(3 * width);
  const Numbers old = drawn(width);
  // Saturated gates, each way.
  for (int64_t i = 0; i < 16 * int64_t{4}; ++i)
    gates[i % 4 * width + i / 4] = (i / 4 >> i % 4 & 1) ? 200 : -200;
  Exact of_gru(width), of_lstm(width), kept(width);
  for (int64_t i = 0; i < width; ++i) {
    const auto x = [&](int64_t gate) -> double { return gates[gate * width + i]; };
    const auto h = [&](int64_t gate) -> double { return own[gate * width + i]; };
    of_gru[i] = std::lerp(std::tanh(x(2) + sigmoid(x(0) + h(0)) * h(2)), double{old[i]},
                          sigmoid(x(1) + h(1)));
    kept[i] = sigmoid(x(1)) * old[i] + sigmoid(x(0)) * std::tanh(x(2));
    of_lstm[i] = sigmoid(x(3)) * std::tanh(kept[i]);
  }
  kernels().gru_cells(gates.data(), 0, own.data(), 1, width, old.data(), hidden.data());
  EXPECT_TRUE(are_close(hidden, of_gru, 1e-6));
  kernels().lstm_cells(gates.data(), 1, width, old.data(), cell.data(), hidden.data());
  EXPECT_TRUE(are_close(hidden, of_lstm, 1e-6));
  EXPECT_TRUE(are_close(cell, kept, 1e-6));
}

TEST(Kernels, Columns) {
  Exact columns(40), numbers(40);
  std::iota(columns.begin(), columns.end(), 1);
  EXPECT_TRUE(kernels().read_doubles(columns.data(), 40, 1, numbers.data()));
  EXPECT_EQ(numbers[39], 39);
  const auto [plain, of_squares] = kernels().sums_about_first(columns.data(), 11);
  EXPECT_EQ(std::pair(plain, of_squares), std::pair(55.0, 385.0));

  // Seven rows of five columns, each of which is then 1, 2, 3.. times its number.
  Numbers rows(35);
  kernels().scale_into_rows(columns.data(), 8, 7, 5, Exact{0, 8, 16, 24, 32}.data(),
                            Exact{1, 2, 3, 4, 5}.data(), rows.data());
  for (int i = 0; i < 35; ++i) EXPECT_EQ(rows[i], (i / 5 + 1) * (i % 5 + 1));
  columns[17] = HUGE_VAL;
  EXPECT_FALSE(kernels().read_doubles(columns.data(), 40, 1, numbers.data()));
}

// Each feature's values lie on a line, so every knot's neighbours give the same result.
TEST(Kernels, InterpolationAndItsGradient) {
  constexpr int64_t features = 2, rows = 9;
  for (const auto& [count, width] : {std::pair<int64_t, int64_t>(2, 1), {5, 8}, {41, 19}}) {
    Numbers knots = drawn(features * count), values;
    for (auto own = knots.begin(); own != knots.end(); own += count) std::sort(own, own + count);
    for (int64_t i = 0; i < features * count * width; ++i) {
      values.push_back(knots[i / width] * static_cast<float>(i % width + 1));
    }
    const Curves curves{knots.data(), features, count, width};
    Numbers x = drawn(rows * features, 2), y(x.size() * width);
    Exact expected;
    for (int64_t i = 0; i < std::ssize(y); ++i) {
      const float* own = &knots[i / width % features * count];
      expected.push_back(std::clamp(x[i / width], own[0], own[count - 1]) * (i % width + 1.0));
    }
    kernels().interpolate(curves, values.data(), x.data(), rows, y.data());
    EXPECT_TRUE(are_close(y, expected, 1e-5));

    // The function is linear in the values, so both of these are its product with `of_y`.
    const Numbers of_y = drawn(std::ssize(y)), others = drawn(std::ssize(values));
    Numbers of_values(values.size());
    kernels().interpolate(curves, others.data(), x.data(), rows, y.data());
    kernels().add_knot_gradients(curves, of_y.data(), x.data(), rows, of_values.data());
    EXPECT_NEAR(std::inner_product(y.begin(), y.end(), of_y.begin(), 0.0),
                std::inner_product(others.begin(), others.end(), of_values.begin(), 0.0), 1e-4);
  }
}

TEST(Kernels, DropoutKeepsTheSameElementsOnEveryProcessor) {
  constexpr uint32_t start = 77, stride = 0x9e3779b9;
  Numbers x = drawn(203), y(x.size()), of_x(x.size());
  x[5] = NAN;
  Exact expected, passed;
  for (uint32_t i = 0; i < x.size(); ++i) {
    uint32_t word = start + i * stride;
    word = (word ^ word >> 16) * 0x85ebca6b;
    word = (word ^ word >> 13) * 0xc2b2ae35;
    expected.push_back(x[i] < 0 ? 0 : x[i] * (word < 1U << 30 ? 0 : 1 / 0.75));
    passed.push_back(expected[i] <= 0 ? 0 : 2 * x[i]);
  }
  kernels().relu_and_drop(x.data(), std::ssize(x), 0.25F, uint64_t{stride} << 32 | start, y.data());
  EXPECT_TRUE(are_close(y, expected, 1e-6));
  kernels().pass_where_positive(y.data(), x.data(), std::ssize(x), 2, of_x.data());
  EXPECT_TRUE(are_close(of_x, passed, 1e-6));
}

}  // namespace
}  // namespace kiln::runtime
