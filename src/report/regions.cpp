#include "report/regions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "problem/names.hpp"
#include "report/json.hpp"
#include "report/results.hpp"

namespace tonewise::report {
namespace {

/// How far the point would have to move away from the origin to meet the bound, as a share of the whole way.
double shortfall(balance::RatePoint const& point, std::vector<balance::HalfPlane> const& bounds) {
  double reached = 0;
  for (auto const& [x_weight, y_weight, bound] : bounds) {
    reached = std::max(reached, bound > 0 ? (x_weight * point.x + y_weight * point.y) / bound : 1);
  }
  return 1 - reached;
}

formats::Node points_node(std::vector<balance::RatePoint> const& points, plant::ToneGrid const& grid) {
  formats::Node list = formats::Node::of_list({});
  for (auto const& [x, y] : points) {
    list.children.push_back(formats::Node::of_map(
        {{"x_mbps", formats::Node::of_number(grid.mbps(x))}, {"y_mbps", formats::Node::of_number(grid.mbps(y))}}));
  }
  return list;
}

}  // namespace

Rows Regions::rows() const {
  Rows table{{"algorithm", x + " Mbit/s", y + " Mbit/s", "from bound", ""}};
  for (balance::Region const& region : regions) {
    std::string const name(name_of(algorithm_names, region.algorithm));
    std::string const remark(region.stop == Stop::converged ? "" : name_of(stop_names, region.stop));
    if (region.points.empty()) table.push_back({name, "-", "-", "-", "no point meets the other lines' targets"});
    for (balance::RatePoint const& point : region.points) {
      table.push_back({name, fmt::format("{:.3f}", scenario.grid.mbps(point.x)),
                       fmt::format("{:.3f}", scenario.grid.mbps(point.y)),
                       bounds.empty() ? "-" : fmt::format("{:.2f} %", 100 * shortfall(point, bounds)), remark});
    }
  }
  return table;
}

std::string Regions::conclusion() const {
  if (bounds.empty()) return "No outer bound was proved: only osb and auto prove one.";
  return fmt::format("The outer bound is proved by {} weighted sums.", bounds.size());
}

std::string Regions::points_csv() const {
  std::string text = "algorithm,x_mbps,y_mbps\n";
  for (balance::Region const& region : regions) {
    for (auto const& point : region.points) {
      text += fmt::format("{},{},{}\n", name_of(algorithm_names, region.algorithm), scenario.grid.mbps(point.x),
                          scenario.grid.mbps(point.y));
    }
  }
  return text;
}

std::string Regions::bound_csv() const {
  std::string text = "x_mbps,y_mbps\n";
  for (auto const& corner : outer_bound(bounds))
    text += fmt::format("{},{}\n", scenario.grid.mbps(corner.x), scenario.grid.mbps(corner.y));
  return text;
}

formats::Node Regions::document() const {
  formats::Node achieved = formats::Node::of_list({});
  for (balance::Region const& region : regions) {
    achieved.children.push_back(
        formats::Node::of_map({{"algorithm", formats::Node::of_text(name_of(algorithm_names, region.algorithm))},
                               {"stopped", formats::Node::of_text(name_of(stop_names, region.stop))},
                               {"points", points_node(region.points, scenario.grid)}}));
  }
  formats::Node planes = formats::Node::of_list({});
  for (auto const& [x_weight, y_weight, bound] : bounds) {
    planes.children.push_back(
        formats::Node::of_map({{"x_weight", formats::Node::of_number(x_weight)},
                               {"y_weight", formats::Node::of_number(y_weight)},
                               {"bound_mbps", formats::Node::of_number(scenario.grid.mbps(bound))}}));
  }
  return with_provenance(scenario, {{"x", formats::Node::of_text(x)},
                                    {"y", formats::Node::of_text(y)},
                                    {"algorithms", achieved},
                                    {"outer_bound", points_node(outer_bound(bounds), scenario.grid)},
                                    {"half_planes", planes}});
}

}  // namespace tonewise::report
