#include "io/svg_chart.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "base/error.h"
#include "base/json.h"

namespace kiln::io {
namespace {

constexpr double svg_width = 720, plot_left = 130, plot_right = 640, plot_top = 40;
// Okabe and Ito's palette, which readers who are colour-blind can tell apart.
constexpr const char* svg_colours[most_curves] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                  "#e69f00", "#56b4e9", "#f0e442", "#000000"};

// XML allows no control character, no U+FFFE or U+FFFF, and here no bytes that are not UTF-8.
std::string xml_text(std::string_view name) {
  const bool is_text = is_utf8(name) && name.find("\xef\xbf\xbe") == name.npos &&
                       name.find("\xef\xbf\xbf") == name.npos;
  std::string escaped;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    escaped += c == '&'                                 ? "&amp;"
               : c == '<'                               ? "&lt;"
               : c == '>'                               ? "&gt;"
               : byte < ' ' || (byte > '~' && !is_text) ? "?"
                                                        : std::string(1, c);
  }
  return escaped;
}

// Maps values to coordinates. Long doubles, since the difference of two doubles can overflow.
struct SvgScale {
  void include(long double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  double at(long double value) const {
    return static_cast<double>(
        std::lerp(from + 0.0L, to + 0.0L, low < high ? (value - low) / (high - low) : 0.5L));
  }
  // Round values within the range.
  std::vector<long double> ticks() const {
    if (!(low < high)) return low == high ? std::vector{low} : std::vector<long double>();
    long double step = std::pow(10.0L, std::floor(std::log10((high - low) / 2)));
    if ((high - low) / step > 8) step *= (high - low) / step > 16 ? 5 : 2;
    std::vector<long double> values;
    const long double first = std::ceil(low / step);
    for (int i = 0; i <= 10 && (first + i) * step <= high; ++i)
      values.push_back((first + i) * step + 0.0L);
    return values;
  }

  double from, to;
  long double low = INFINITY, high = -INFINITY;
};

class SvgDocument {
 public:
  explicit SvgDocument(double bottom) : bottom_(bottom) {}

  template <class... Parts>
  void add(const Parts&... parts) {
    body_ += text(std::fixed, std::setprecision(1), parts..., '\n');
  }
  void label(double x, double y, const char* anchor, std::string_view words) {
    add("<text x='", x, "' y='", y, "' text-anchor='", anchor, "'>", xml_text(words), "</text>");
  }
  void box(double x, double y, double width, double height, size_t colour) {
    add("<rect x='", x, "' y='", y, "' width='", width, "' height='", height, "' fill='",
        svg_colours[colour], "'/>");
  }
  void grid_line(double x1, double y1, double x2, double y2) {
    add("<path d='M", x1, ' ', y1, 'L', x2, ' ', y2, "' stroke='#ddd'/>");
  }

  void horizontal_axis(const SvgScale& scale, std::string_view name) {
    for (const long double tick : scale.ticks()) {
      grid_line(scale.at(tick), plot_top, scale.at(tick), bottom_);
      label(scale.at(tick), bottom_ + 16, "middle", text(std::setprecision(9), tick));
    }
    label((plot_left + plot_right) / 2, bottom_ + 36, "middle", name);
  }

  void legend(const std::vector<std::string>& names) {
    constexpr size_t in_line = 4;
    for (size_t i = 0; i < names.size(); ++i) {
      const size_t line = i / in_line;
      const double x = plot_left + 130.0 * static_cast<double>(i % in_line),
                   y = 6 + 16.0 * static_cast<double>(line);
      box(x, y, 10, 10, i);
      label(x + 14, y + 9, "start", names[i]);
    }
  }

  std::string finish() const {
    return text("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 ", svg_width, ' ',
                bottom_ + 46, "' font-family='sans-serif' font-size='12'>\n",
                "<rect width='100%' height='100%' fill='white'/>\n", body_, "</svg>\n");
  }

 private:
  const double bottom_;
  std::string body_;
};

}  // namespace

std::string svg_of_curves(const Series& x, const std::vector<Series>& curves) {
  constexpr double bottom = 360;
  SvgScale across{plot_left, plot_right}, up{bottom, plot_top};
  const auto is_point = [&](const Series& curve, size_t i) {
    return std::isfinite(x.values[i]) && std::isfinite(curve.values[i]);
  };
  std::vector<std::string> names;
  for (const Series& curve : curves) {
    names.push_back(curve.name);
    for (size_t i = 0; i < x.values.size(); ++i) {
      if (!is_point(curve, i)) continue;
      across.include(x.values[i]);
      up.include(curve.values[i]);
    }
  }
  SvgDocument svg(bottom);
  svg.horizontal_axis(across, x.name);
  for (const long double tick : up.ticks()) {
    svg.grid_line(plot_left, up.at(tick), plot_right, up.at(tick));
    svg.label(plot_left - 6, up.at(tick) + 4, "end", text(std::setprecision(9), tick));
  }
  for (size_t which = 0; which < curves.size(); ++which) {
    std::string path;
    for (size_t i = 0; i < x.values.size(); ++i) {
      if (!is_point(curves[which], i)) continue;
      // A line of no length shows a point that stands alone.
      const bool starts = i == 0 || !is_point(curves[which], i - 1);
      path += text(std::fixed, std::setprecision(1), starts ? 'M' : 'L', across.at(x.values[i]),
                   ' ', up.at(curves[which].values[i]), starts ? "h0" : "");
    }
    svg.add("<path d='", path, "' fill='none' stroke-width='2' stroke-linecap='round' stroke='",
            svg_colours[which], "'/>");
  }
  svg.legend(names);
  return svg.finish();
}

std::string svg_of_bars(const BarChart& chart) {
  constexpr double pitch = 20;
  SvgDocument svg(plot_top + pitch * static_cast<double>(chart.rows.size()));
  const auto [low, high] = chart.range();
  const SvgScale across{plot_left, plot_right, low, high};
  svg.horizontal_axis(across, chart.axis);
  for (double top = plot_top; const BarRow& row : chart.rows) {
    svg.label(plot_left - 6, top + 14, "end", row.label);
    for (const auto& [from, to, kind] : row.bars) {
      if (!std::isfinite(from) || !std::isfinite(to)) continue;
      svg.box(across.at(std::min(from, to)), top + 3, std::abs(across.at(to) - across.at(from)),
              pitch - 6, kind);
    }
    if (!row.note.empty()) svg.label(plot_right + 6, top + 14, "start", row.note);
    top += pitch;
  }
  svg.legend(chart.legend);
  return svg.finish();
}

}  // namespace kiln::io
