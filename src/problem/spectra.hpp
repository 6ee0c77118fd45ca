#pragma once

#include <vector>

#include "tonewise/problem.hpp"

namespace tonewise {

/// What an unmanaged network sends: on each line the highest flat level, cut off by the mask, within the budget.
std::vector<double> static_psd(Problem const& problem);

/// The symbol powers of static_psd(), with any precoder scaled until its worst wire meets that spectrum.
std::vector<double> static_spectra(Problem const& problem);

}  // namespace tonewise
