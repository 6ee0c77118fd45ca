#pragma once

// Knots that keep to a standard's rules.

#include <vector>

#include "balance/breakpoints/knots.hpp"

namespace tonewise::balance {

/// The level between the knots at a tone's own number.
double level_at(std::vector<Knot> const& knots, int number);

/// Whether the knots have every required point and no other outside the bands, and keep to the floor, span and slope.
bool are_lawful(std::vector<Knot> const& knots, MaskRules const& rules);

/// Fits lawful knots to the wanted levels. They stay under `most` wherever the floor allows. Both arrays go by each
/// tone's own number, and reach to the end of the last shaped band.
std::vector<Knot> fit_lawful_knots(std::vector<double> wanted, std::vector<double> const& most, MaskRules const& rules);

}  // namespace tonewise::balance
