#include "report/drawing/field_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/drawing/svg.hpp"

namespace tonewise::report {
namespace {

constexpr double side_px = 560;
constexpr double margin_px = 30;
constexpr int contour_steps = 20;

/// By marching squares, on no more cells than a picture can show.
std::string contour(std::vector<double> const& potential, int nodes, double level) {
  int const step = 1 + nodes / 300;
  double const node_px = side_px / (nodes - 1);
  std::string path;
  for (int i = 0; i + 1 < nodes; i += step) {
    for (int j = 0; j + 1 < nodes; j += step) {
      int const far_i = std::min(i + step, nodes - 1);
      int const far_j = std::min(j + step, nodes - 1);
      std::array const xs{i, far_i, far_i, i, i};
      std::array const ys{j, j, far_j, far_j, j};
      std::array<double, 5> above{};
      for (int c = 0; c < 5; ++c) above[c] = potential[std::int64_t{xs[c]} * nodes + ys[c]] - level;
      if (std::isnan(above[0] + above[1] + above[2] + above[3])) continue;
      for (int c = 0, crossings = 0; c < 4; ++c) {
        if ((above[c] > 0) == (above[c + 1] > 0)) continue;
        double const share = above[c] / (above[c] - above[c + 1]);
        path += fmt::format("{}{:.1f},{:.1f}", crossings++ % 2 == 0 ? 'M' : 'L',
                            margin_px + node_px * (xs[c] + share * (xs[c + 1] - xs[c])),
                            margin_px + side_px - node_px * (ys[c] + share * (ys[c + 1] - ys[c])));
      }
    }
  }
  return path;
}

}  // namespace

std::string field_svg(field::CrossSection const& section, field::Electrostatics::LineField const& line) {
  field::Rim const rim = field::rim_of(section);
  double const px_per_m = side_px / (2 * rim.radius_m);
  auto const x_px = [&](double x_m) { return margin_px + side_px / 2 + px_per_m * (x_m - rim.x_m); };
  auto const y_px = [&](double y_m) { return margin_px + side_px / 2 - px_per_m * (y_m - rim.y_m); };
  auto const disc = [&](double x_m, double y_m, double radius_m, char const* style) {
    return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" {}/>)", x_px(x_m), y_px(y_m), px_per_m * radius_m,
                       style);
  };
  std::string body;
  for (field::Wire const& wire : section.wires)
    body += disc(wire.x_m, wire.y_m, wire.outer_radius_m, R"(fill="#eee" stroke="#999")");

  double const high = line.wire_potentials[section.pair[0]];
  double const low = section.pair[1] == field::the_shield ? 0 : line.wire_potentials[section.pair[1]];
  for (int step = 0; step < contour_steps; ++step) {
    body += fmt::format(R"(<path d="{}" fill="none" stroke-linecap="round" stroke="{}"/>)",
                        contour(line.potential, section.grid, low + (high - low) * (step + 0.5) / contour_steps),
                        2 * step < contour_steps ? "#0072B2" : "#D55E00");
  }
  for (int n = 0; n < static_cast<int>(section.wires.size()); ++n) {
    field::Wire const& wire = section.wires[n];
    char const* const sign = n == section.pair[0] ? " +" : (n == section.pair[1] ? " −" : "");
    body += disc(wire.x_m, wire.y_m, wire.radius_m, R"(fill="#e8c39a" stroke="#000")");
    body += label_at(x_px(wire.x_m), y_px(wire.y_m) + 4, fmt::format("{}{}", n, sign), "middle");
  }
  body += disc(rim.x_m, rim.y_m, rim.radius_m,
               section.shield ? R"(fill="none" stroke="#000" stroke-width="3")"
                              : R"(fill="none" stroke="#999" stroke-dasharray="2 4")");

  double const bar_m = std::pow(10, std::floor(std::log10(rim.radius_m / 1.5)));
  double const bottom = side_px + 2 * margin_px;
  body += fmt::format(R"(<path d="M{},{}v5h{:.1f}v-5" fill="none" stroke="#000"/>)", margin_px, bottom - 16,
                      px_per_m * bar_m);
  body += label_at(margin_px + px_per_m * bar_m / 2, bottom - 20, fmt::format("{:g} mm", 1e3 * bar_m), "middle");
  if (!section.shield) body += label_at(bottom - 6, bottom - 10, "The field goes on past the dotted circle.", "end");
  return svg_document(static_cast<int>(bottom), static_cast<int>(bottom),
                      fmt::format("Equipotentials, {} % of the line's voltage apart", 100 / contour_steps), body) +
         "\n";
}

}  // namespace tonewise::report
