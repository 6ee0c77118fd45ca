#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "device/batch_tuner.hpp"
#include "device/ranks.hpp"
#include "device/runtime.hpp"
#include "tone/exhaustive/kernels.hpp"

namespace tonewise::tone {

/// Scores every loading of every tone at the engine's prices, batch by batch. `Solve` is the stage that leaves x in
/// P; the benchmarks put peers in its place.
template <class Real, int Lines, class Layout, class Solve = SolveSystems<Real, Lines, Layout>>
class ExhaustiveSweep {
 public:
  explicit ExhaustiveSweep(Engine& engine)
      : state_(engine.state()),
        buffers_(state_.buffers.exhaustive),
        candidates_(static_cast<Index>(candidate_count(engine.model().problem.lines))),
        winners_(state_.workspace[buffers_.winners]) {
    if (buffers_.packs == 0) throw std::logic_error("this engine has no memory for the exhaustive search");
    device::Workspace const& space = state_.workspace;
    int const tones = state_.model.tones;
    int const lines = state_.model.lines;
    Index const items = static_cast<Index>(buffers_.packs) * buffers_.rows;
    batch_.run_time_lines = lines;
    batch_.packs = buffers_.packs;
    batch_.coupling = space.shaped<decltype(batch_.coupling)>(buffers_.coupling, tones, lines, lines);
    batch_.terms = space.shaped<decltype(batch_.terms)>(buffers_.terms, tones, lines, 2);
    batch_.snr = space.shaped<decltype(batch_.snr)>(buffers_.snr, buffers_.packs, lines + 1);
    if constexpr (Lines == device::any_size) {
      batch_.a = space.shaped<decltype(batch_.a)>(buffers_.a, items, lines, lines);
      batch_.p = space.shaped<decltype(batch_.p)>(buffers_.p, items, lines);
    } else {
      batch_.a = space.shaped<decltype(batch_.a)>(buffers_.a, items);
      batch_.p = space.shaped<decltype(batch_.p)>(buffers_.p, items);
    }
    std::vector<int> radix;
    for (Line const& line : engine.model().problem.lines) radix.push_back(line.max_bits + 1);
    device::upload(space[buffers_.radix], radix);
    int const fewest_rows = device::on_host ? device::thread_count() : 16;
    tuner_.emplace(std::min(fewest_rows, buffers_.rows), buffers_.rows);
  }

  /// Returns how many candidates of each tone were scored before `watch` stopped it, if it did.
  Index run(Watch const& watch) {
    DeviceModel const& model = state_.model;
    Kokkos::parallel_for("tonewise::exhaustive::scale_tones", device::EvenRange(0, model.tones),
                         ScaleTones<Real>{model, batch_.coupling, batch_.terms, winners_});
    // Each rank takes a run of whole packs, on every tone.
    device::Ranks const& ranks = state_.ranks;
    Index const packs = (candidates_ + device::pack_lanes<Real> - 1) / device::pack_lanes<Real>;
    Index const begin = ranks.share_begins(packs, ranks.rank) * device::pack_lanes<Real>;
    Index const end = ranks.share_begins(packs, ranks.rank + 1) * device::pack_lanes<Real>;
    for (batch_.first_id = begin;;) {
      if (batch_.first_id < end) run_packs();
      device::fence();
      if (!ranks.any(batch_.first_id < end)) return candidates_;
      Index const scored = std::min((batch_.first_id - begin) * ranks.size, candidates_ - 1);
      if (!watch(static_cast<double>(scored) / static_cast<double>(candidates_))) return scored;
    }
  }

  std::vector<Winner> winners() const {
    std::size_t const tones = winners_.size();
    std::vector<Winner> all(tones * state_.ranks.size, {0, 0});
    device::download(&all[tones * state_.ranks.rank], winners_, tones);
    state_.ranks.combine(all);
    for (std::size_t i = tones; i < all.size(); ++i) FirstBest::keep_better(all[i % tones], all[i]);
    all.resize(tones);
    return all;
  }

 private:
  void run_packs() {
    DeviceModel const& model = state_.model;
    Kokkos::parallel_for("tonewise::exhaustive::enumerate", device::EvenRange(0, buffers_.packs),
                         EnumerateLoadings<Real, Layout>{model.lines, batch_.first_id, state_.workspace[buffers_.radix],
                                                         model.prices, batch_.snr});
    for (batch_.first_tone = 0; batch_.first_tone < model.tones;) batch_.first_tone += run_tuned_batch();
    batch_.first_id += static_cast<Index>(buffers_.packs) * device::pack_lanes<Real>;
  }

  int run_tuned_batch() {
    device::BatchTuner& tuner = *tuner_;
    int const rows = std::min(tuner.size(), state_.model.tones - batch_.first_tone);
    if (!tuner.measuring() || rows < tuner.size()) return run_batch(rows);
    device::fence();
    auto const start = std::chrono::steady_clock::now();
    run_batch(rows);
    device::fence();
    tuner.record(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / rows);
    return rows;
  }

  int run_batch(int rows) const {
    Index const items = static_cast<Index>(rows) * buffers_.packs;
    Index const groups = (items + Solve::together - 1) / Solve::together;
    Kokkos::parallel_for("tonewise::exhaustive::generate", device::EvenRange(0, items),
                         GenerateSystems<Real, Lines, Layout>{batch_});
    Kokkos::parallel_for("tonewise::exhaustive::solve", device::EvenRange(0, groups), Solve{batch_, items});
    Kokkos::parallel_for("tonewise::exhaustive::best_candidate", Kokkos::TeamPolicy<device::Device>(rows, Kokkos::AUTO),
                         KeepBestCandidates<Real, Lines, Layout>{batch_, winners_});
    return rows;
  }

  Engine::State& state_;
  ExhaustiveBuffers const& buffers_;
  std::optional<device::BatchTuner> tuner_;
  Index candidates_;
  device::Array<Winner> winners_;
  Batch<Real, Lines, Layout> batch_{};
};

}  // namespace tonewise::tone
