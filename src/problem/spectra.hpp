#pragma once

#include <vector>

#include "tonewise/problem.hpp"

namespace tonewise {

/// What an unmanaged network sends: on each line the highest flat level, cut off by the mask, within the budget.
/// It returns the symbol powers, with any precoder scaled until its worst wire meets that spectrum.
std::vector<double> static_spectra(Problem const& problem);

}  // namespace tonewise
