#pragma once

#include "tone/bounded/box_search.hpp"

namespace tonewise::tone {

/// Every worker's stack of open boxes. They live in Views, so that a search can stop and resume between launches. Each
/// lane stores and fetches its own lines, and the first lane the bound, so none of this needs a barrier.
struct Stacks {
  int depth;
  int width;
  device::Array<double> bounds;
  device::Array<Bits> ranges;        ///< A row of lo, and then one of hi.
  device::Array<float> multipliers;  ///< A row of power, and then one of nu. Any give a valid bound, so floats will do.

  KOKKOS_FUNCTION Index slot(int worker, int position) const { return static_cast<Index>(worker) * depth + position; }

  template <class Group>
  KOKKOS_FUNCTION double bound(Group const& group, Index slot) const {
    return group.team().broadcast(group.team().lane() == 0 ? bounds(slot) : 0, 0);
  }

  template <class Group>
  KOKKOS_FUNCTION void store(Group const& group, Index slot, Box<Group> const& box, double bound) const {
    constexpr double most_float = 1e38;
    Bits* const range = &ranges(2 * slot * width);
    float* const start = &multipliers(2 * slot * width);
    if (group.team().lane() == 0) bounds(slot) = bound;
    group.each([&](int n) {
      range[n] = static_cast<Bits>(box.lo[n]);
      range[group.width() + n] = static_cast<Bits>(box.hi[n]);
    });
    group.each([&](int n) {
      start[n] = static_cast<float>(device::lesser(box.power[n], most_float));
      start[group.width() + n] = static_cast<float>(device::lesser(box.nu[n], most_float));
    });
  }

  template <class Group>
  KOKKOS_FUNCTION void fetch(Group const& group, Index slot, Box<Group>& box) const {
    Bits const* const range = &ranges(2 * slot * width);
    float const* const start = &multipliers(2 * slot * width);
    group.each([&](int n) {
      box.lo[n] = range[n];
      box.hi[n] = range[group.width() + n];
    });
    group.each([&](int n) {
      box.power[n] = start[n];
      box.nu[n] = start[group.width() + n];
    });
  }

  /// Keeps the half of the box that is to be searched first, and stores the other with the whole box's bound.
  template <class Search>
  KOKKOS_FUNCTION void store_half(Search& search, Index slot) const {
    Split const split = search.split;
    store(search.group(), slot, search.box, search.bound);
    Bits* const stored = &ranges(2 * slot * width);
    search.group().on_line(split.line, [&](int n) {
      if (split.first == Split::Half::low) {
        search.box.hi[n] = split.last_low;
        stored[n] = static_cast<Bits>(split.last_low + 1);
      } else {
        search.box.lo[n] = split.last_low + 1;
        stored[width + n] = static_cast<Bits>(split.last_low);
      }
    });
  }
};

/// Carries the boxes that have been stolen between ranks, as doubles. Each rank packs those that its own workers hold,
/// and zeros for the rest; and once all are gathered, unpacks each into the same slot of its own stacks.
struct MoveStolenBoxes {
  enum class Way { pack, unpack };

  static constexpr device::Shape shape{};

  Way way;
  Stacks stacks;
  int rank;
  int ranks;
  device::Array<Worker> workers;
  device::Array<int> busy;
  int first_thief;  ///< Its place in `busy`.
  device::Array<double> transit;

  KOKKOS_FUNCTION void operator()(device::Team<1> const& /*unused*/, Index item) const {
    Worker const& thief = workers(busy(first_thief + item));
    Index const slot = stacks.slot(thief.source, thief.source_slot);
    double* next = &transit(item * box_doubles(stacks.width));
    auto const move = [&](auto& stored) {
      if (way == Way::unpack) {
        stored = static_cast<std::remove_reference_t<decltype(stored)>>(*next++);
      } else {
        *next++ = thief.source % ranks == rank ? stored : 0;
      }
    };
    move(stacks.bounds(slot));
    for (Index i = 2 * slot * stacks.width; i < 2 * (slot + 1) * stacks.width; ++i) {
      move(stacks.ranges(i));
      move(stacks.multipliers(i));
    }
  }

  KOKKOS_FUNCTION static constexpr Index box_doubles(int width) { return 1 + 4 * static_cast<Index>(width); }
};

}  // namespace tonewise::tone
