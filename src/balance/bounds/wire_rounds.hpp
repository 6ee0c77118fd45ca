#pragma once

#include "balance/bounds/rounds.hpp"

namespace tonewise::balance {

/// The proof for a binder with a precoder, whose wires only the bounded search knows of. Each round gives every open
/// tone several times more boxes than the one before. When the bound has stopped falling it gives up, if it may.
Closure prove_on_wires(tone::Engine& engine, ProofAim const& aim, bool may_give_up, Run& run, tone::Sweep& sweep);

}  // namespace tonewise::balance
