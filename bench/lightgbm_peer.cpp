// LightGBM's C API for single rows. See native_peer.h.
#include <stdexcept>

#include "native_peer.h"

// The wheel has the library but no headers.
extern "C" {
int LGBM_BoosterCreateFromModelfile(const char* path, int* iterations, void** booster);
int LGBM_BoosterGetNumFeature(void* booster, int* count);
int LGBM_BoosterGetNumClasses(void* booster, int* count);
int LGBM_BoosterPredictForMatSingleRowFastInit(void* booster, int predict_type, int first_iteration,
                                               int iterations, int data_type, int32_t columns,
                                               const char* parameters, void** configuration);
int LGBM_BoosterPredictForMatSingleRowFast(void* configuration, const void* row, int64_t* count,
                                           double* results);
int LGBM_FastConfigFree(void* configuration);
int LGBM_BoosterFree(void* booster);
const char* LGBM_GetLastError();
}

namespace {

void check(int status) {
  if (status != 0) throw std::runtime_error(LGBM_GetLastError());
}

class LightGbm {
 public:
  explicit LightGbm(const std::string& stem) {
    int iterations = 0, features = 0, classes = 0;
    check(LGBM_BoosterCreateFromModelfile((stem + ".lightgbm").c_str(), &iterations, &booster_));
    check(LGBM_BoosterGetNumFeature(booster_, &features));
    check(LGBM_BoosterGetNumClasses(booster_, &classes));
    constexpr int normal_prediction = 0, all_iterations = -1, float32 = 0;
    check(LGBM_BoosterPredictForMatSingleRowFastInit(booster_, normal_prediction, 0, all_iterations,
                                                     float32, features, "num_threads=1", &fast_));
    row_.resize(features);
    results_.resize(classes);
    float_inputs = {row_};
  }
  ~LightGbm() {
    LGBM_FastConfigFree(fast_);
    LGBM_BoosterFree(booster_);
  }
  LightGbm(const LightGbm&) = delete;
  LightGbm& operator=(const LightGbm&) = delete;

  void run() {
    int64_t count = 0;
    check(LGBM_BoosterPredictForMatSingleRowFast(fast_, row_.data(), &count, results_.data()));
  }
  std::vector<float> output(size_t) const { return {results_.begin(), results_.end()}; }

  std::vector<std::span<float>> float_inputs;

 private:
  void* booster_ = nullptr;
  void* fast_ = nullptr;
  std::vector<float> row_;
  std::vector<double> results_;
};

}  // namespace

int main(int count, char** arguments) { return bench::run_peer<LightGbm>(count, arguments); }
