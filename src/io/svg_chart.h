// The charts of chart.h as SVG documents. Names are escaped, so they cannot inject markup.
#pragma once

#include "io/chart.h"

namespace kiln::io {

std::string svg_of_curves(const Series& x, const std::vector<Series>& curves);
std::string svg_of_bars(const BarChart& chart);

}  // namespace kiln::io
