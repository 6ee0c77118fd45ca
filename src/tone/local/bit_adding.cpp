#include <algorithm>

#include "tone/corner.hpp"
#include "tone/first_best.hpp"

namespace tonewise::tone {
namespace {

/// One tone's state, all of it in that tone's scratch, where it lasts from launch to launch.
struct ToneState {
  using Row = device::Row<device::any_size>;

  KOKKOS_FUNCTION ToneState(DeviceModel const& model, Index k, device::Scratch scratch)
      : corner({model.width}, model.lines, scratch), injected(scratch), cost(scratch) {
    corner.tone = model[k];
  }

  /// Of line j, if line n takes one more bit.
  KOKKOS_FUNCTION double extra_power(int j, int n) const {
    return injected[n] * ((j == n ? 1 : 0) + corner.snr[j] * corner.row(j)[n]);
  }

  KOKKOS_FUNCTION void find_next_bits() {
    for (int n = 0; n < corner.tone.lines; ++n) {
      double const step = corner.snr[n] + 1;
      double const pivot = 1 - step * corner.self_coupling[n];
      bool const possible = injected[n] < device::infinity && pivot > 0 && corner.bits[n] < corner.tone.top_bits[n];
      injected[n] = possible ? step * corner.interference[n] / pivot : device::infinity;
    }
  }

  Corner<device::any_size> corner;
  Row injected;  ///< The watts that a line's next bit needs before the others answer; infinite once it is refused.
  Row cost;
};

struct BitAdding {
  DeviceModel model;
  int scratch_rows;
  device::Array<double> scratch, budget, used, penalty;
  device::Array<Bits> bits;

  KOKKOS_FUNCTION ToneState state(Index k) const { return {model, k, {scratch, k, scratch_rows, model.width}}; }
};

struct StartTones {
  BitAdding all;

  KOKKOS_FUNCTION void operator()(Index k) const {
    ToneState state = all.state(k);
    state.corner.reset(all.model[k]);
    state.corner.shape.each([&](int n) { state.injected[n] = 0; });
    state.find_next_bits();
    for (int n = 0; n < all.model.lines; ++n) all.bits(k * all.model.lines + n) = 0;
  }
};

struct FindCheapestBit {
  BitAdding all;

  KOKKOS_FUNCTION bool fits(ToneState const& state, int n) const {
    bool within = true;
    for (int j = 0; j < all.model.lines; ++j) {
      double const extra = state.extra_power(j, n);
      within &= state.corner.power(j) + extra <= state.corner.cap[j] && all.used(j) + extra <= all.budget(j);
    }
    return within;
  }

  KOKKOS_FUNCTION void operator()(Index k, Winner& best) const {
    ToneState state = all.state(k);
    int const lines = all.model.lines;
    for (int n = 0; n < lines; ++n) state.cost[n] = all.penalty(n);
    for (int j = 0; j < lines; ++j) {
      double const weight = all.penalty(j) * state.corner.snr[j];
      double const* const row = state.corner.row(j);
      if (weight > 0) state.corner.shape.each([&](int n) { state.cost[n] += weight * row[n]; });
    }
    // A bit that does not fit now never will, so each is refused only once.
    for (;;) {
      Winner cheapest{-device::infinity, Winner::nobody};
      for (int n = 0; n < lines; ++n) FirstBest::keep_better(cheapest, Winner{-state.cost[n] * state.injected[n], n});
      if (cheapest.value == -device::infinity || cheapest.value < best.value) return;
      int const line = static_cast<int>(cheapest.id);
      if (fits(state, line)) return FirstBest::keep_better(best, Winner{cheapest.value, k * lines + line});
      state.injected[line] = device::infinity;
    }
  }
};

struct AddBit {
  BitAdding all;
  Index id;

  KOKKOS_FUNCTION void operator()(Index /*only*/) const {
    int const lines = all.model.lines;
    int const line = static_cast<int>(id % lines);
    ToneState state = all.state(id / lines);
    double spent = 0;
    double mean = 0;
    for (int j = 0; j < lines; ++j) {
      spent += state.extra_power(j, line);
      all.used(j) += state.extra_power(j, line);
      mean += all.used(j) / lines;
    }
    state.corner.move(line, ++all.bits(id));
    state.find_next_bits();
    // The cap on the exponent keeps the costs finite.
    for (int j = 0; j < lines; ++j)
      all.penalty(j) = ::exp(device::lesser(device::greater((all.used(j) - mean) / spent, 0.0), 300.0));
  }
};

}  // namespace

Loadings add_balanced_bits(Engine& engine, Watch const& watch) {
  Model const& model = engine.model();
  device::Workspace const& space = engine.state().workspace;
  BitAddingBuffers const& buffers = engine.state().buffers.bit_adding;
  if (buffers.scratch.count == 0) throw std::logic_error("this engine has no memory for adding bits");
  BitAdding const all{engine.state().model, buffers.scratch_rows,   space[buffers.scratch], space[buffers.budget],
                      space[buffers.used],  space[buffers.penalty], space[buffers.bits]};
  std::vector<double> budget;
  for (Line const& line : model.problem.lines) budget.push_back(line.power_budget_w * (1 + 1e-12));
  device::upload(all.budget, budget);
  Kokkos::deep_copy(all.used, 0);
  Kokkos::deep_copy(all.penalty, 1);
  device::EvenRange const tones(0, model.tones);
  Kokkos::parallel_for("tonewise::mipb::start", tones, StartTones{all});
  std::vector<double> used(model.lines);
  for (std::int64_t added = 1;; ++added) {
    Winner cheapest{};
    Kokkos::parallel_reduce("tonewise::mipb::cheapest_bit", tones, FindCheapestBit{all}, FirstBest{&cheapest});
    if (cheapest.id == Winner::nobody) break;
    Kokkos::parallel_for("tonewise::mipb::add_bit", device::EvenRange(0, 1), AddBit{all, cheapest.id});
    if (added % 16 != 0) continue;
    device::download(used, all.used);
    if (!watch(used[0] / budget[0])) break;
  }
  Loadings result = model.silence();
  device::download(result.bits, all.bits);
  return result;
}

}  // namespace tonewise::tone
