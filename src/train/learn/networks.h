// The networks that `learn` chooses among, and how it trains each. All are made of public modules.
#pragma once

#include "encoding/encoding.h"
#include "optim/optimizer.h"

namespace kiln::train {

struct Recipe {
  std::string name;
  int64_t members = 1;
  int64_t layers = 0;  // hidden layers that an ensemble's members share; 0 for a linear model
  int64_t width = 0;
  int64_t bins = 0;         // of the piecewise-linear embedding of numbers; 0 for none
  int64_t number_size = 0;  // the width of that embedding
  int64_t symbol_size = 1;  // the width of the embedding of categories
  int64_t memory = 0;       // with a window: the width of the LSTM
  double dropout = 0;

  double lr = 0, decay = 0, unseen = 0;
  // The weight decay for weights that few rows update: those of a category, or of a bin.
  double detail_decay = 0;
  int64_t batchsize = 256, epochs = 1;
  // For the final training on all the rows: factors on the epochs and on the learning rate.
  double closing_epochs = 0, closing_lr = 0;

  // "8 members that share 2 layers of 128, on ..."
  std::string description(const data::Encoding& encoding) const;
};

// `rows` is the number of training rows.
Recipe linear_recipe(const data::Encoding& encoding, int64_t rows);
Recipe smooth_recipe(const data::Encoding& encoding, int64_t rows);
// `signal` is BlockLosses::signal of a simpler network.
Recipe detailed_recipe(const data::Encoding& encoding, int64_t rows, double signal);

// `floats` are encoded rows of the training data, without a window. Their quantiles set the bins.
nn::ModulePointer network_for(const Recipe& recipe, const data::Encoding& encoding,
                              const Tensor& floats);

optim::OptimizerPointer optimizer_for(const nn::ModulePointer& network, const Recipe& recipe);

// An ensemble of these networks, which are not copied. A single network is returned as it is.
nn::ModulePointer blend_of(const std::vector<nn::ModulePointer>& networks,
                           const data::Encoding& encoding);

}  // namespace kiln::train
