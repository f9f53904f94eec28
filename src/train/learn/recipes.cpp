// The hyperparameters here were chosen on the tuning tables of `make bench ONLY=accuracy`.
#include "train/learn/networks.h"

namespace kiln::train {
namespace {

int64_t rounded_within(double value, int64_t least, int64_t most) {
  return std::clamp<int64_t>(std::llround(value), least, most);
}

// Grows with the square root of the rows, so that a large table does not take too many steps.
int64_t batch_for(int64_t rows, double factor, int64_t most) {
  const auto wanted = static_cast<uint64_t>(factor * std::sqrt(static_cast<double>(rows)));
  return std::clamp<int64_t>(static_cast<int64_t>(std::bit_floor(wanted)), 32, most);
}

// The number of epochs that makes about `steps` optimizer steps.
int64_t epochs_for(double steps, int64_t rows, int64_t batchsize, int64_t least, int64_t most) {
  return rounded_within(steps * static_cast<double>(batchsize) / static_cast<double>(rows), least,
                        most);
}

}  // namespace

Recipe linear_recipe(const data::Encoding& encoding, int64_t rows) {
  const int64_t batchsize = batch_for(rows, 4, 2048);
  return {.name = "linear",
          .symbol_size = std::min<int64_t>(encoding.output_width(), 4),
          .lr = 0.02 / std::sqrt(static_cast<double>(encoding.roles.window.value_or(1))),
          .decay = 0.01,
          .unseen = 0.02,
          .detail_decay = 0.5,
          .batchsize = batchsize,
          .epochs = epochs_for(600, rows, batchsize, 2, 100),
          .closing_epochs = 0.5,
          .closing_lr = 0.5};
}

Recipe smooth_recipe(const data::Encoding&, int64_t rows) {
  const int64_t batchsize = batch_for(rows, 2, 1024);
  return {.name = "smooth",
          .members = 4,
          .layers = 2,
          .width = 32,
          .symbol_size = 2,
          .memory = 16,
          .lr = 0.01,
          .decay = 0.1,
          .unseen = 0.02,
          .detail_decay = 0.5,
          .batchsize = batchsize,
          .epochs = epochs_for(800, rows, batchsize, 2, 100),
          .closing_epochs = 0.3,
          .closing_lr = 0.2};
}

Recipe detailed_recipe(const data::Encoding& encoding, int64_t rows, double signal) {
  // The noisier the targets, the sooner a network has learnt all that is not noise, and the less
  // detail it can bear.
  const double clarity = signal * signal;
  const auto features = static_cast<double>(encoding.input_width() + encoding.index_width());
  return {.name = "detailed",
          .members = 4,
          .layers = 3,
          .width = 128,
          .bins = rounded_within(160 * clarity, 16, 128),
          .number_size = rounded_within(256 / features, 2, 8),
          .symbol_size = 8,
          .memory = 32,
          .dropout = std::round(20 * (1 - clarity)) / 100,
          .lr = 0.01,
          .decay = 0.01,
          .unseen = 0.002,
          .detail_decay = 0.01 + std::pow(1 - clarity, 2),
          .batchsize = batch_for(rows, 2, 1024),
          .epochs = rounded_within(
              std::max(clarity, 0.1) * 8000 / std::sqrt(static_cast<double>(rows)), 2, 128),
          .closing_epochs = 0.15,
          .closing_lr = 0.1};
}

}  // namespace kiln::train
