// Reads the option `metrics`: symbols, or a dictionary in which each q function is a custom metric.
#pragma once

#include "api/call.h"
#include "train/fit/scores.h"

template <>
struct kiln::args::Codec<kiln::train::MetricList> {
  static std::string expected() { return "symbols, or a dictionary of functions"; }
  // The result calls q, and must not outlast the call.
  static std::optional<train::MetricList> read(View value, Objects& objects);
  static Value write(const train::MetricList& metrics) { return k::symbols(metrics.names); }
};
