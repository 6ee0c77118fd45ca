#pragma once

#include <string>
#include <vector>

#include "balance/region.hpp"
#include "report/summary.hpp"

namespace tonewise::report {

/// Several algorithms' rate regions for the lines or groups named `x` and `y`.
struct Regions {
  input::Scenario const& scenario;
  std::string x;
  std::string y;
  std::vector<balance::Region> regions{};
  std::vector<balance::HalfPlane> bounds{};

  Rows rows() const;
  std::string conclusion() const;
  std::string points_csv() const;
  std::string bound_csv() const;
  formats::Node document() const;
};

}  // namespace tonewise::report
