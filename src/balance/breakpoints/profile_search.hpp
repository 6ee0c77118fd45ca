#pragma once

#include <vector>

#include "balance/breakpoints/equipment.hpp"
#include "balance/breakpoints/profiles.hpp"
#include "device/context.hpp"
#include "tonewise/tonewise.hpp"

namespace tonewise::balance {

/// Chooses each profile's knots for the rates that they really give, within the masks and budgets. It starts once from
/// `optimum` and once from static spectra. The problem must have a mask array.
std::vector<PsdProfile> optimise_profiles(Problem const& problem, Solution const& optimum, ProfileGrid const& grid,
                                          std::vector<PsdProfile> const& sharing, std::size_t most_knots,
                                          Options const& options, device::Context const& context);

/// The same for standard modems, with a profile for each of the equipment's sets of them. It returns the best that each
/// of its starts has led to, since it judges them without regard to any precoder.
std::vector<std::vector<PsdProfile>> optimise_settings(Problem const& problem, Solution const& optimum,
                                                       Equipment const& equipment, Options const& options,
                                                       device::Context const& context);

}  // namespace tonewise::balance
