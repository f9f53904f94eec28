// The networks that `learn` chooses among, and how it trains each. All are made of public modules.
#pragma once

#include "encoding/encoding.h"
#include "optim/optimizer.h"

namespace kiln::train {

struct Recipe {
  std::string name;
  int64_t members = 1;
  int64_t layers = 0;  // that the members share; 0 for a linear model
  int64_t width = 0;
  int64_t bins = 0;         // of the piecewise-linear embedding of numbers; 0 for none
  int64_t number_size = 0;  // of that embedding
  int64_t symbol_size = 1;  // of the embedding of categories
  int64_t memory = 0;       // with a window: the width of the LSTM
  double dropout = 0;

  double lr = 0, decay = 0, unseen = 0;
  // For the weights that few rows have a say in: those of a category, or of a bin.
  double detail_decay = 0;
  int64_t batchsize = 256, epochs = 1;
  // The last training, on all the rows: its share of the epochs and of the rate.
  double closing_epochs = 0, closing_lr = 0;

  // "8 members that share 2 layers of 128, on ..."
  std::string description(const data::Encoding& encoding) const;
};

// For so many training rows.
Recipe linear_recipe(const data::Encoding& encoding, int64_t rows);
Recipe smooth_recipe(const data::Encoding& encoding, int64_t rows);
// `signal` is a simpler network's: see RunLosses.
Recipe detailed_recipe(const data::Encoding& encoding, int64_t rows, double signal);

// `floats` are encoded rows of the training data, without a window. They place the bins.
nn::ModulePointer network_for(const Recipe& recipe, const data::Encoding& encoding,
                              const Tensor& floats);

optim::OptimizerPointer optimizer_for(const nn::ModulePointer& network, const Recipe& recipe);

// An ensemble that holds these very networks, or the only one.
nn::ModulePointer blend_of(const std::vector<nn::ModulePointer>& networks,
                           const data::Encoding& encoding);

}  // namespace kiln::train
