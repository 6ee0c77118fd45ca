#pragma once

#include <vector>

#include "tonewise/problem.hpp"

namespace tonewise {

/// SINR over the gap of each (tone, line), from the problem's own gains and the powers alone.
std::vector<double> effective_snr(Problem const& problem, std::vector<double> const& power_w);

/// The most bits that this much SINR over the gap carries. It forgives a shortfall of 1e-9, the size of rounding.
int bits_carried(double snr, int max_bits);

std::vector<int> bits_carried(Problem const& problem, std::vector<double> const& power_w);

/// What an unmanaged network sends: on each line the highest flat level, cut off by the mask, within the budget.
std::vector<double> static_spectra(Problem const& problem);

}  // namespace tonewise
