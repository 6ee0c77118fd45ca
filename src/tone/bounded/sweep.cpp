// The host's side of the bounded search. Between launches it shares incumbents and deals out tones and subtrees, by
// rules that look at neither the clock nor the threads nor the ranks, so the answer depends on none of them. Every
// rank follows all the workers, and runs those that it owns.

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <tuple>

#include "certificate/tolerances.hpp"
#include "device/ranks.hpp"
#include "tone/bounded/kernels.hpp"

namespace tonewise::tone {
namespace {

/// Of two identical lines, the one that earns no less and pays no more can take at least as many bits.
std::vector<TwinOrder> twin_chains(Model const& model, Prices const& prices) {
  std::vector<int> order(model.lines);
  std::iota(order.begin(), order.end(), 0);
  auto const rank = [&](int n) { return std::tuple(model.first_twin[n], -prices.per_bit[n], prices.per_watt[n], n); };
  std::sort(order.begin(), order.end(), [&](int a, int b) { return rank(a) < rank(b); });
  std::vector<TwinOrder> chains;
  for (int i = 1; i < model.lines; ++i) {
    int const senior = order[i - 1];
    int const junior = order[i];
    if (model.first_twin[senior] == model.first_twin[junior] && prices.per_watt[senior] <= prices.per_watt[junior]) {
      chains.push_back({senior, junior});
    }
  }
  return chains;
}

/// When power is free and the bit prices are multiples of the least, so is every loading's value. Else 0.
double value_step(Prices const& prices) {
  double step = HUGE_VAL;
  for (std::size_t n = 0; n < prices.per_bit.size(); ++n) {
    if (prices.per_watt[n] > 0) return 0;
    if (prices.per_bit[n] > 0) step = std::min(step, prices.per_bit[n]);
  }
  for (double const price : prices.per_bit) {
    if (price > certificate::most_price_steps * step ||
        std::abs(price / step - std::round(price / step)) > certificate::whole_price_tolerance)
      return 0;
  }
  return std::isfinite(step) ? step : 0;
}

class BoundedSweep {
 public:
  BoundedSweep(Engine& engine, Sweep& sweep, BoundedLimits const& limits)
      : engine_(engine),
        space_(engine.state().workspace),
        buffers_(engine.state().buffers.bounded),
        sweep_(sweep),
        limits_(limits),
        workers_(buffers_.worker_count),
        found_bits_(buffers_.best_bits.count),
        best_(sweep.value),
        best_bits_(sweep.best.bits),
        open_(best_.size()),
        twins_(twin_chains(engine.model(), sweep.prices)),
        value_step_(value_step(sweep.prices)) {
    if (workers_.empty()) throw std::logic_error("this engine has no memory for the bounded search");
    sweep.boxes.assign(best_.size(), 0);
    engine.state().set_prices(sweep.prices);
    device::upload(space_[buffers_.twins], twins_);
  }

  bool run(Watch const& watch) {
    bool finished = true;
    while (assign_work()) {
      launch();
      if (!watch(collect())) {
        finished = false;
        break;
      }
    }
    Loadings found(engine_.model().lines);
    for (int k = 0; k < tones(); ++k) {
      if (best_[k] > sweep_.value[k]) found.add(k, &best_bits_[engine_.model().at(k, 0)]);
    }
    adopt(engine_, found, sweep_);
    return finished;
  }

 private:
  int tones() const { return static_cast<int>(best_.size()); }
  double allowance(int tone) const { return limits_.allowance.empty() ? 0 : limits_.allowance[tone]; }
  static int open_boxes(Worker const& worker) { return worker.top - worker.bottom; }

  /// Idle workers take the next tones, and then the oldest, and so largest, boxes of the others.
  bool assign_work() {
    std::vector<int> idle;
    busy_.clear();
    for (int id = static_cast<int>(workers_.size()) - 1; id >= 0; --id) {
      (open_boxes(workers_[id]) > 0 ? busy_ : idle).push_back(id);
    }
    std::vector<int> const donors = busy_;
    auto const employ = [&](int tone, int source, int slot) {
      // A bound under the next whole step above the best value is as good as one under the best value itself.
      double const allowed = std::max(allowance(tone), (1 - certificate::whole_step_margin) * value_step_);
      workers_[idle.back()] = {tone, 0, 1, source, slot, 0, 0, allowed, sweep_.upper[tone]};
      busy_.push_back(idle.back());
      idle.pop_back();
    };
    for (; next_tone_ < tones() && !idle.empty(); ++next_tone_) {
      if (sweep_.upper[next_tone_] > best_[next_tone_] + allowance(next_tone_))
        employ(next_tone_, Worker::from_root, 0);
    }
    for (std::size_t before = 0; before != busy_.size();) {
      before = busy_.size();
      for (int const id : donors) {
        if (!idle.empty() && open_boxes(workers_[id]) > 1) employ(workers_[id].tone, id, workers_[id].bottom++);
      }
    }
    for (int const id : busy_) workers_[id].best = best_[workers_[id].tone];
    return !busy_.empty();
  }

  /// Boxes per worker and launch: some tens of milliseconds of work in all.
  int budget() const {
    int const lines = engine_.model().lines;
    int const usual = std::clamp((device::on_host ? 65536 : 16384) / (lines * lines), 2, 512);
    return limits_.boxes > 0 ? static_cast<int>(std::min<std::int64_t>(usual, limits_.boxes)) : usual;
  }

  template <class Test>
  Index upload_busy(Test const& test) const {
    std::vector<int> ids;
    std::copy_if(busy_.begin(), busy_.end(), std::back_inserter(ids), test);
    device::upload(space_[buffers_.busy], ids);
    return static_cast<Index>(ids.size());
  }

  void hand_out_boxes(Stacks const& stacks) const {
    device::Ranks const& ranks = engine_.state().ranks;
    auto const transit = space_[buffers_.transit];
    device::EvenRange const starting(
        0, upload_busy([&](int id) { return workers_[id].source != Worker::from_own_stack; }));
    Kokkos::parallel_for("tonewise::bounded::pack", starting,
                         PackBoxes{engine_.state().model, stacks, ranks.rank, ranks.size, space_[buffers_.workers],
                                   space_[buffers_.busy], transit});
    if (ranks.size > 1) {
      std::vector<double> boxes(starting.end() * transit_size(stacks.width));
      device::download(boxes, transit);
      ranks.combine(boxes);
      device::upload(transit, boxes);
    }
    Kokkos::parallel_for("tonewise::bounded::unpack", starting, UnpackBoxes{stacks, space_[buffers_.busy], transit});
  }

  void launch() {
    DeviceModel const& model = engine_.state().model;
    device::Ranks const& ranks = engine_.state().ranks;
    Stacks const stacks{buffers_.depth, model.width, space_[buffers_.bounds], space_[buffers_.ranges],
                        space_[buffers_.multipliers]};
    TwinChains const twins{static_cast<int>(twins_.size()), space_[buffers_.twins]};
    auto const workers = space_[buffers_.workers];
    device::upload(workers, workers_);
    hand_out_boxes(stacks);
    Index const count = upload_busy([&](int id) { return ranks.owns(id); });
    device::dispatch_width(model.width, [&](auto width) {
      if (count == 0) return;
      Kokkos::parallel_for("tonewise::bounded::search", device::uneven_range(count),
                           SearchBoxes<decltype(width)::value>{model, stacks, twins, budget(), buffers_.scratch_rows,
                                                               workers, space_[buffers_.busy],
                                                               space_[buffers_.best_bits], space_[buffers_.scratch]});
    });
    device::download(workers_, workers);
    device::download(found_bits_, space_[buffers_.best_bits]);
    for (int id = 0; id < buffers_.worker_count; ++id) {
      if (ranks.owns(id)) continue;
      workers_[id] = {0, 0, 0, 0};
      std::fill_n(&found_bits_[engine_.model().at(id, 0)], model.lines, 0);
    }
    ranks.combine(workers_);
    ranks.combine(found_bits_);
  }

  /// Brings the launch's findings into the sweep. Returns the share of the tones that are done.
  double collect() {
    Model const& model = engine_.model();
    for (int const id : busy_) open_[workers_[id].tone] = -HUGE_VAL;
    for (int const id : busy_) {
      Worker const& worker = workers_[id];
      int const k = worker.tone;
      sweep_.boxes[k] += worker.boxes;
      sweep_.candidates += worker.boxes;
      open_[k] = std::max(open_[k], worker.open_bound);
      if (worker.best > best_[k]) {
        best_[k] = worker.best;
        std::copy_n(&found_bits_[model.at(id, 0)], model.lines, &best_bits_[model.at(k, 0)]);
      }
    }
    std::vector<int> unfinished;
    for (int const id : busy_) {
      Worker& worker = workers_[id];
      int const k = worker.tone;
      double const proved = std::max(open_[k], best_[k] + allowance(k));
      sweep_.upper[k] = std::max(best_[k], std::min(sweep_.upper[k], proved));
      if (limits_.boxes > 0 && sweep_.boxes[k] >= limits_.boxes) worker.top = worker.bottom;
      if (open_boxes(worker) > 0) unfinished.push_back(k);
    }
    std::sort(unfinished.begin(), unfinished.end());
    auto const still_open = std::unique(unfinished.begin(), unfinished.end()) - unfinished.begin();
    return static_cast<double>(next_tone_ - still_open) / tones();
  }

  Engine& engine_;
  device::Workspace const& space_;
  BoundedBuffers const& buffers_;
  Sweep& sweep_;
  BoundedLimits const& limits_;
  std::vector<Worker> workers_;
  std::vector<int> busy_;
  std::vector<Bits> found_bits_;
  // Per tone.
  std::vector<double> best_;
  std::vector<Bits> best_bits_;
  std::vector<double> open_;
  std::vector<TwinOrder> twins_;
  double value_step_;
  int next_tone_ = 0;
};

}  // namespace

bool Engine::search_bounded(Sweep& sweep, BoundedLimits const& limits, Watch const& watch) {
  return BoundedSweep(*this, sweep, limits).run(watch);
}

}  // namespace tonewise::tone
