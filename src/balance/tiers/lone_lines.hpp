#pragma once

#include <optional>

#include "certificate/dual_bound.hpp"
#include "tone/model.hpp"

namespace tonewise::balance {

/// A proof, in closed form, that the line cannot have this many bits even with the others silent. None if it can.
std::optional<certificate::Proof> conflict_alone(tone::Model const& model, int line, std::int64_t target);

}  // namespace tonewise::balance
