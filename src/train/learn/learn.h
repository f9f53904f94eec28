// A model from a table in one call. `learn` trains networks of growing complexity, and keeps the
// simplest that no other clearly beats on the validation rows, or an average of several if that is
// better.
#pragma once

#include "train/fit/fit.h"
#include "train/fit/overrides.h"

namespace kiln::train {

struct LearnJob {
  // `fit.settings` are the user's. Each network's settings are made by `over`.
  FitJob fit;
  // Returns the given defaults, overridden by the settings that the user gave.
  std::function<FitSettings(FitSettings)> over;
  // Whether the user gave an option. `learn` chooses the others.
  std::function<bool(std::string_view name)> is_given;
  Overrides overrides;
  nn::ModulePointer loss;  // null unless the user chose one of Kiln's
};

class LearnObserver {
 public:
  virtual ~LearnObserver() = default;

  // One line on what has been chosen or found.
  virtual void note(const std::string& line) = 0;
  // Returns the observer for one network's training, valid until the next call. `is_closing` marks
  // the final training, on all the rows.
  virtual FitObserver& begin(const std::string& network, int64_t epochs, bool is_closing) = 0;
};

// All the ranks of the world must make the same call, and then have the same model.
Model learn(const LearnJob& job, World& world, LearnObserver& observer);

}  // namespace kiln::train
