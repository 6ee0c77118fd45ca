#pragma once

// A scenario's `vectoring`: reading it, and building the gains that zero forcing gives.

#include <vector>

#include "input/scenario/scenario.hpp"

namespace tonewise::input {

/// Whether any group has a precoder, and so needs the channel's phases. This can be asked before the lines are read.
bool has_precoder(Field const& field);

/// Lowers the crosstalk within each group without a precoder to its residual, in `residuals`, which has a share for
/// each (receiver, transmitter). Returns the other groups, if there are any. Their noise and PSDs are still to be set.
std::optional<ZeroForcing> read_vectoring(Field const& field, Scenario& scenario, std::vector<double>& residuals);

/// Returns the gains among all the scenario's lines with its groups zero-forced, and puts the rest of what that changes
/// into its problem. Tones that are lost to a group add to its warnings.
std::vector<double> zero_forced_gains(Scenario& scenario, Precoder const& precoder);

}  // namespace tonewise::input
