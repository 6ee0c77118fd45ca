#pragma once

#include "tone/box_search.hpp"

namespace tonewise::tone {

/// Every worker's stack of open boxes. They live in Views, so that a search can stop and resume between launches.
struct Stacks {
  int depth;
  int width;
  exec::Array<double> bounds;
  exec::Array<Bits> ranges;        ///< lo, then hi.
  exec::Array<float> multipliers;  ///< power, then nu. Any values give a valid bound, so floats will do.

  KOKKOS_FUNCTION Index slot(int worker, int position) const { return static_cast<Index>(worker) * depth + position; }

  template <int Width>
  KOKKOS_FUNCTION void store(Index slot, Box<Width> const& box, double bound) const {
    exec::RowShape<Width> const shape{width};
    Bits* const range = &ranges(2 * slot * width);
    float* const start = &multipliers(2 * slot * width);
    bounds(slot) = bound;
    shape.each([&](int n) {
      range[n] = static_cast<Bits>(box.lo[n]);
      range[shape.width() + n] = static_cast<Bits>(box.hi[n]);
    });
    shape.each([&](int n) {
      start[n] = static_cast<float>(exec::lesser(box.power[n], 1e38));
      start[shape.width() + n] = static_cast<float>(exec::lesser(box.nu[n], 1e38));
    });
  }

  template <int Width>
  KOKKOS_FUNCTION void fetch(Index slot, Box<Width>& box) const {
    exec::RowShape<Width> const shape{width};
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

/// Gives the workers that the host has just set going their first box: a tone's root, or another worker's box.
struct DealBoxes {
  DeviceModel model;
  Stacks stacks;
  exec::Array<Worker> workers;
  exec::Array<int> busy;

  KOKKOS_FUNCTION void operator()(Index item) const {
    Worker const& worker = workers(busy(item));
    if (worker.source == Worker::from_own_stack) return;
    bool const root = worker.source == Worker::from_root;
    Index const to = stacks.slot(busy(item), 0);
    Index const from = root ? 0 : stacks.slot(worker.source, worker.source_slot);
    double const* const top_bits = model[worker.tone].top_bits;
    int const width = stacks.width;
    stacks.bounds(to) = root ? worker.open_bound : stacks.bounds(from);
    for (int i = 0; i < 2 * width; ++i) {
      Bits const root_range = i < width ? 0 : static_cast<Bits>(top_bits[i - width]);
      float const root_start = i < width ? 0.0F : -1.0F;
      stacks.ranges(2 * to * width + i) = root ? root_range : stacks.ranges(2 * from * width + i);
      stacks.multipliers(2 * to * width + i) = root ? root_start : stacks.multipliers(2 * from * width + i);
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
  exec::Array<Worker> workers;
  exec::Array<int> busy;
  exec::Array<Bits> best_bits;
  exec::Array<double> scratch;

  TONEWISE_FLATTEN KOKKOS_FUNCTION void operator()(Index item) const {
    using Outcome = typename BoxSearch<Width>::Outcome;
    int const id = busy(item);
    Worker worker = workers(id);
    exec::Scratch own(scratch, id, scratch_rows, model.width);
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
    worker.open_bound = -exec::infinity;
    for (int i = worker.bottom; i < worker.top; ++i) {
      worker.open_bound = exec::greater(worker.open_bound, stacks.bounds(stacks.slot(id, i)));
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
