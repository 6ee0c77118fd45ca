#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/summary.hpp"

namespace tonewise::report {

/// Several algorithms' answers to one scenario.
struct Comparison {
  input::Scenario const& scenario;
  std::vector<Solution> solutions;
  Solution proof;  ///< The run that supplies the bound, or shows that the targets are impossible.

  /// The relative distance from the bound. None without a bound, or if the answer misses a target.
  std::optional<double> distance(Solution const& solution) const;

  Rows rows() const;
  std::string conclusion() const;
  std::string csv() const;
  formats::Node document() const;
};

}  // namespace tonewise::report
