#pragma once

#include "field/poisson.hpp"

namespace tonewise::field {

/// A source, with the potential that it gives in an empty box with mirror walls.
struct KnownField {
  PlaneValues source;
  PlaneValues potential;
};

/// u = amplitude times, for each axis, cos(pi half_waves x / length).
KnownField cosine_field(Box const& box, Point const& half_waves, double amplitude);

/// u = amplitude exp(-r^2 / (2 sigma^2)), with r measured from `centre` along the axes whose sigma is finite. It meets
/// the walls' condition as far as it has died away there.
KnownField gaussian_field(Box const& box, Point const& centre, Point const& sigma, double amplitude);

}  // namespace tonewise::field
