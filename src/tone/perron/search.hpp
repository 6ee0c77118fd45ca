#pragma once

// Bounds tones by the Perron cut, for binders that are too large for an exact search. docs/large-binders.md has the
// method.

#include <cmath>
#include <vector>

#include "tone/engine.hpp"

namespace tonewise::tone {

/// Neighbouring tones that share one search.
struct ToneGroup {
  int first_tone;
  int tones;
  bool noise_units;  ///< Whether they are compared in units of their noise, and not in watts.
  int nodes;         ///< The most that the search may evaluate.
  double floor;      ///< It need prove nothing lower than this.
  int lines;         ///< About how many can be on, which tells what a node costs.
};

struct GroupResult {
  double bound = HUGE_VAL;
  double closing = 0;  ///< By how much the bound fell for each factor e in the nodes, towards the end.
  int nodes = 0;
  std::vector<float> bits;   ///< Each line's mean in the relaxation...
  std::vector<float> power;  ///< ...and that of its power, in units of its noise.
};

struct PerronResult {
  std::vector<GroupResult> groups;
  bool complete = true;  ///< False if `watch` stopped it.
  bool hurried = false;  ///< Whether some groups got fewer nodes, to keep to the time.
};

/// Lowers the sweep's bounds, and leaves in it the trees that prove them. The groups are begun in order. If they would
/// take more than `seconds`, all get a smaller share of their nodes.
PerronResult search_perron(Engine& engine, Sweep& sweep, std::vector<ToneGroup> const& groups, double seconds,
                           Watch const& watch);

/// The most nodes that one group's search has memory for.
int most_perron_nodes(int lines);

/// One core's time for a node, as a fit to the benchmarks. A root takes as long as `perron_root_nodes` of them.
inline double perron_node_seconds(double lines) {
  return 1e-5 + 2e-6 * lines + 6e-8 * lines * lines + 5e-10 * std::pow(lines, 3);
}
inline constexpr double perron_root_nodes = 5;

}  // namespace tonewise::tone
