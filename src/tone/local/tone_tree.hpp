#pragma once

#include "device/lanes/team_loops.hpp"

namespace tonewise::tone {

/// A tree over neighbouring tones, numbered like a heap: first the groups of tones, and then the tones themselves.
/// The root has no number of its own, and its children are the first nodes.
struct ToneTree {
  static constexpr int root = -1;
  static constexpr int fan_out = 8;

  /// With more lines, a group's bound is too loose to save the time that it takes.
  static constexpr int most_lines_for_groups = 32;

  /// Without groups, all the tones are children of the root. A GPU has none, since it looks at all the tones at once in
  /// less time than it takes to walk down a tree.
  ToneTree(int tones, int lines)
      : top_nodes(device::gpu_shaped || lines > most_lines_for_groups || tones < fan_out ? tones : fan_out),
        groups((tones - top_nodes + fan_out - 2) / (fan_out - 1)),
        nodes(groups + tones) {}

  KOKKOS_FUNCTION bool is_tone(int node) const { return node >= groups; }
  KOKKOS_FUNCTION int tone_of(int node) const { return node - groups; }
  KOKKOS_FUNCTION int node_of(int tone) const { return groups + tone; }
  KOKKOS_FUNCTION int parent(int node) const { return node < top_nodes ? root : (node - top_nodes) / fan_out; }
  KOKKOS_FUNCTION int first_child(int node) const { return node == root ? 0 : top_nodes + fan_out * node; }
  KOKKOS_FUNCTION int child_count(int node) const {
    return node == root ? top_nodes : device::lesser(nodes - first_child(node), int{fan_out});
  }

  /// The first of the tones with the largest value, by a depth-first search that takes the best child first.
  ///
  /// A group's value must be above those of all its tones. `values` must be filled in for the root's children, and
  /// open(group) must do the same for a group's, between two barriers. The search spoils the groups' values.
  template <int Lanes, class Open>
  KOKKOS_FUNCTION int best_tone(device::Team<Lanes> const& team, device::Array<double> const& values,
                                Open const& open) const {
    device::Largest best{-device::infinity, device::Largest::none};
    for (int node = root;;) {
      int const first = first_child(node);
      device::Largest const next =
          device::first_max(team, child_count(node), -device::infinity, [&](int i) { return values(first + i); });
      int const child = first + next.index;
      bool const promising = next.index != device::Largest::none && next.value >= best.value;
      if (promising && !is_tone(child)) {
        open(child);
        if (next.index % Lanes == team.lane()) values(child) = -device::infinity;
        node = child;
        continue;
      }
      if (promising && (next.value > best.value || tone_of(child) < best.index)) best = {next.value, tone_of(child)};
      if (node == root) return best.index;
      node = parent(node);
    }
  }

  int top_nodes;  ///< The root's children.
  int groups;
  int nodes;
};

}  // namespace tonewise::tone
