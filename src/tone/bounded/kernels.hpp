#pragma once

#include "tone/bounded/box_search.hpp"

namespace tonewise::tone {

/// Every worker's stack of open boxes. They live in Views, so that a search can stop and resume between launches.
struct Stacks {
  int depth;
  int width;
  device::Array<double> bounds;
  device::Array<Bits> ranges;        ///< lo, then hi.
  device::Array<float> multipliers;  ///< power, then nu. Any values give a valid bound, so floats will do.

  KOKKOS_FUNCTION Index slot(int worker, int position) const { return static_cast<Index>(worker) * depth + position; }

  template <int Width>
  KOKKOS_FUNCTION void store(Index slot, Box<Width> const& box, double bound) const {
    device::RowShape<Width> const shape{width};
    Bits* const range = &ranges(2 * slot * width);
    float* const start = &multipliers(2 * slot * width);
    bounds(slot) = bound;
    shape.each([&](int n) {
      range[n] = static_cast<Bits>(box.lo[n]);
      range[shape.width() + n] = static_cast<Bits>(box.hi[n]);
    });
    shape.each([&](int n) {
      start[n] = static_cast<float>(device::lesser(box.power[n], 1e38));
      start[shape.width() + n] = static_cast<float>(device::lesser(box.nu[n], 1e38));
    });
  }

  template <int Width>
  KOKKOS_FUNCTION void fetch(Index slot, Box<Width>& box) const {
    device::RowShape<Width> const shape{width};
    Bits const* const range = &ranges(2 * slot * width);
    float const* const start = &multipliers(2 * slot * width);
    shape.each([&](int n) {
      box.lo[n] = range[n];
      box.hi[n] = range[shape.width() + n];
    });
    shape.each([&](int n) {
      box.power[n] = start[n];
      box.nu[n] = start[shape.width() + n];
    });
  }
};

/// A box on its way to another worker, perhaps on another rank, is its bound, its ranges and its multipliers.
KOKKOS_FORCEINLINE_FUNCTION Index transit_size(int width) { return 1 + 4 * static_cast<Index>(width); }

/// Copies out the first box of each starting worker: a tone's root, or another worker's. Zeros if another rank has it.
struct PackBoxes {
  DeviceModel model;
  Stacks stacks;
  int rank;
  int ranks;
  device::Array<Worker> workers;
  device::Array<int> starting;
  device::Array<double> transit;

  KOKKOS_FUNCTION void operator()(Index item) const {
    Worker const& worker = workers(starting(item));
    int const width = stacks.width;
    double* const box = &transit(item * transit_size(width));
    for (Index i = 0; i < transit_size(width); ++i) box[i] = 0;
    if (worker.source == Worker::from_root) {
      box[0] = worker.open_bound;
      for (int n = 0; n < width; ++n) {
        box[1 + width + n] = model[worker.tone].top_bits[n];
        box[1 + 3 * width + n] = -1;
      }
    } else if (worker.source % ranks == rank) {
      Index const from = stacks.slot(worker.source, worker.source_slot);
      box[0] = stacks.bounds(from);
      for (int i = 0; i < 2 * width; ++i) {
        box[1 + i] = stacks.ranges(2 * from * width + i);
        box[1 + 2 * width + i] = stacks.multipliers(2 * from * width + i);
      }
    }
  }
};

struct UnpackBoxes {
  Stacks stacks;
  device::Array<int> starting;
  device::Array<double> transit;

  KOKKOS_FUNCTION void operator()(Index item) const {
    int const width = stacks.width;
    double const* const box = &transit(item * transit_size(width));
    Index const to = stacks.slot(starting(item), 0);
    stacks.bounds(to) = box[0];
    for (int i = 0; i < 2 * width; ++i) {
      stacks.ranges(2 * to * width + i) = static_cast<Bits>(box[1 + i]);
      stacks.multipliers(2 * to * width + i) = static_cast<float>(box[1 + 2 * width + i]);
    }
  }
};

/// Each busy worker goes on with its depth-first search for at most `budget` boxes.
template <int Width>
struct SearchBoxes {
  DeviceModel model;
  Stacks stacks;
  TwinChains twins;
  int budget;
  int scratch_rows;
  device::Array<Worker> workers;
  device::Array<int> busy;
  device::Array<Bits> best_bits;
  device::Array<double> scratch;

  TONEWISE_FLATTEN KOKKOS_FUNCTION void operator()(Index item) const {
    using Outcome = typename BoxSearch<Width>::Outcome;
    int const id = busy(item);
    Worker worker = workers(id);
    device::Scratch own(scratch, id, scratch_rows, model.width);
    BoxSearch<Width> search(model, twins, worker, &best_bits(static_cast<Index>(id) * model.lines), own);
    bool holding = false;
    for (worker.boxes = 0; worker.boxes < budget && (holding || worker.top > worker.bottom);) {
      if (!holding) {
        Index const slot = stacks.slot(id, --worker.top);
        search.bound = stacks.bounds(slot);
        if (search.beaten(search.bound)) continue;
        stacks.fetch(slot, search.box);
      }
      ++worker.boxes;
      Outcome const outcome = search.examine();
      holding = outcome != Outcome::closed;
      if (outcome == Outcome::split) halve(search, stacks.slot(id, worker.top++));
    }
    if (holding) stacks.store(stacks.slot(id, worker.top++), search.box, search.bound);
    worker.best = search.best;
    worker.source = Worker::from_own_stack;
    worker.open_bound = -device::infinity;
    for (int i = worker.bottom; i < worker.top; ++i) {
      worker.open_bound = device::greater(worker.open_bound, stacks.bounds(stacks.slot(id, i)));
    }
    workers(id) = worker;
  }

  /// Keeps the half to visit first, and puts the other on the stack with its parent's bound.
  KOKKOS_FUNCTION void halve(BoxSearch<Width>& search, Index slot) const {
    Split const split = search.split;
    stacks.store(slot, search.box, search.bound);
    Bits* const later = &stacks.ranges(2 * slot * stacks.width + split.line);
    if (split.low_first) {
      search.box.hi[split.line] = split.last_low;
      later[0] = static_cast<Bits>(split.last_low + 1);
    } else {
      search.box.lo[split.line] = split.last_low + 1;
      later[stacks.width] = static_cast<Bits>(split.last_low);
    }
  }
};

}  // namespace tonewise::tone
