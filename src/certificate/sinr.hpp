#pragma once

#include <vector>

#include "tonewise/problem.hpp"

namespace tonewise::certificate {

/// The SINR over the gap of each (tone, line), from the problem's own gains and the symbols' powers alone.
std::vector<double> effective_snr(Problem const& problem, std::vector<double> const& power_w);

/// The most bits that this much SINR over the gap carries.
int bits_carried(double snr, int max_bits);

/// The most bits that each (tone, line) carries on these powers.
std::vector<int> bits_carried(Problem const& problem, std::vector<double> const& power_w);

}  // namespace tonewise::certificate
