#pragma once

#include <functional>

#include "balance/run.hpp"
#include "tone/engine.hpp"

namespace tonewise::balance {

/// What a proof in rounds is for.
struct ProofAim {
  double allowance = 0;  ///< No tone need be bounded more closely than this over its best loading.
  bool decisive =
      false;  ///< Whether any bound under some figure will do, so that a quick one comes before an exact one.
  /// Is called whenever the sweep's bounds have fallen, and returns true if they are low enough.
  std::function<bool()> reached = [] { return false; };
};

/// How far a proof has brought the bounds of all the tones.
enum class Closure { open, within_allowance, exact };

/// Lowers the sweep's bounds in rounds, each with several times the work of the one before, so that there is a good
/// bound whenever the run ends. A round is a Perron search, and an exact one too where a sample shows that it would
/// pay. When the bound has stopped falling it gives up, if it may, and otherwise searches every tone to the end.
Closure prove_in_rounds(tone::Engine& engine, ProofAim const& aim, bool may_give_up, Run& run, tone::Sweep& sweep);

}  // namespace tonewise::balance
