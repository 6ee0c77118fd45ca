// The host's side of the bounded search. It starts the schedule, launches, and reads a few counts between launches.
// With several ranks, each keeps the whole schedule and runs the workers that it owns.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "certificate/tolerances.hpp"
#include "tone/bounded/search_boxes.hpp"

namespace tonewise::tone {
namespace {

/// A worker examines this many boxes over the square of the lines in a launch, within these limits. That makes a launch
/// some tens of milliseconds long.
constexpr int box_entries_per_launch = 65536;
constexpr int least_boxes_per_launch = 2;
constexpr int most_boxes_per_launch = 512;

/// The tones' bounds are copied to the host after this many launches. Until the end, only progress reports need them.
constexpr int launches_per_report = device::on_host ? 1 : 8;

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

class BoundedSweep {
 public:
  BoundedSweep(Engine& engine, Sweep& sweep, BoundedLimits const& limits)
      : engine_(engine),
        state_(engine.state()),
        queue_(*state_.queue),
        space_(state_.workspace),
        buffers_(state_.buffers.bounded),
        sweep_(sweep),
        stacks_{buffers_.depth, state_.model.width, space_[buffers_.bounds], space_[buffers_.ranges],
                space_[buffers_.multipliers]},
        // A bound under the next whole step above the best value is as good as one under the best value itself.
        least_allowance_((1 - certificate::whole_step_margin) * value_step(sweep.prices)) {
    if (buffers_.worker_count == 0) throw std::logic_error("this engine has no memory for the bounded search");
    int const lines = state_.model.lines;
    budget_ = std::clamp(box_entries_per_launch / (lines * lines), least_boxes_per_launch, most_boxes_per_launch);
    if (limits.boxes > 0) budget_ = static_cast<int>(std::min<std::int64_t>(budget_, limits.boxes));
    state_.set_prices(sweep.prices);
    upload_tables();
    start_schedule(limits);
  }

  bool run(Watch const& watch) {
    bool watched_to_end = true;
    reschedule();
    for (int launches = 1; counts_.busy > 0 && watched_to_end; ++launches) {
      int const begun = counts_.begun;
      search();
      reschedule();
      if (launches % launches_per_report == 0 || counts_.busy == 0) queue_.download(sweep_.upper, schedule_.upper);
      int const left = schedule_.queued_count - begun + counts_.unfinished;
      watched_to_end = watch(1 - static_cast<double>(left) / state_.model.tones);
    }
    collect();
    return watched_to_end;
  }

 private:
  void upload_tables() {
    std::vector<TwinOrder> const chains = twin_chains(engine_.model(), sweep_.prices);
    twins_ = {static_cast<int>(chains.size()), space_[buffers_.twins]};
    queue_.upload(twins_.pairs, chains);
    std::vector<double> log_snr(most_bits + 1);
    for (int bits = 0; bits <= most_bits; ++bits) log_snr[bits] = device::logarithm(snr_for(bits));
    queue_.upload(space_[buffers_.log_snr], log_snr);
  }

  void start_schedule(BoundedLimits const& limits) {
    std::vector<int> queued;
    tones_.resize(state_.model.tones);
    for (int k = 0; k < state_.model.tones; ++k) {
      tones_[k].best = sweep_.value[k];
      tones_[k].allowance = limits.allowance.empty() ? 0 : limits.allowance[k];
      if (sweep_.upper[k] > tones_[k].best + tones_[k].allowance) queued.push_back(k);
    }
    schedule_ = {buffers_.worker_count,           state_.model.lines,
                 static_cast<int>(queued.size()), limits.boxes > 0 ? static_cast<double>(limits.boxes) : HUGE_VAL,
                 space_[buffers_.counts],         space_[buffers_.workers],
                 space_[buffers_.busy],           space_[buffers_.idle],
                 space_[buffers_.queued],         space_[buffers_.tones],
                 space_[buffers_.upper],          space_[buffers_.worker_bits],
                 space_[buffers_.tone_bits]};
    queue_.upload(schedule_.counts, &counts_, 1);
    queue_.upload(schedule_.queued, queued);
    queue_.upload(schedule_.tones, tones_);
    queue_.upload(schedule_.upper, sweep_.upper);
  }

  void reschedule() {
    queue_.run("tonewise::bounded::schedule", 1, Reschedule{schedule_});
    queue_.download(&counts_, schedule_.counts, 1);
  }

  void search() {
    device::Ranks const& ranks = state_.ranks;
    if (ranks.size > 1) share_stolen_boxes();
    dispatch_kernels(state_.model, [&](auto width, auto precoded) {
      queue_.run("tonewise::bounded::search", counts_.busy,
                 SearchBoxes<decltype(width)::value, decltype(precoded)::value>{
                     state_.model,
                     schedule_,
                     stacks_,
                     twins_,
                     {space_[buffers_.scratch], buffers_.scratch_rows},
                     space_[buffers_.log_snr],
                     least_allowance_,
                     budget_,
                     ranks.rank,
                     ranks.size});
    });
    if (ranks.size == 1) return;
    share_by_worker(schedule_.workers);
    share_by_worker(schedule_.worker_bits);
  }

  void share_stolen_boxes() {
    MoveStolenBoxes move{MoveStolenBoxes::Way::pack,
                         stacks_,
                         state_.ranks.rank,
                         state_.ranks.size,
                         schedule_.workers,
                         schedule_.busy,
                         counts_.busy - counts_.thieves,
                         space_[buffers_.transit]};
    queue_.run("tonewise::bounded::pack", counts_.thieves, move);
    std::vector<double> boxes(counts_.thieves * MoveStolenBoxes::box_doubles(stacks_.width));
    queue_.download(boxes, move.transit);
    state_.ranks.combine(boxes);
    queue_.upload(move.transit, boxes);
    move.way = MoveStolenBoxes::Way::unpack;
    queue_.run("tonewise::bounded::unpack", counts_.thieves, move);
  }

  /// Gives every rank each worker's part of the array as the worker's owner has it.
  template <class T>
  void share_by_worker(device::Array<T> const& array) {
    device::Array<unsigned char> const bytes(reinterpret_cast<unsigned char*>(array.data()), array.size() * sizeof(T));
    std::size_t const each = bytes.size() / buffers_.worker_count;
    std::vector<unsigned char> copy(bytes.size());
    queue_.download(copy, bytes);
    for (int id = 0; id < buffers_.worker_count; ++id) {
      if (!state_.ranks.owns(id)) std::fill_n(&copy[id * each], each, 0);
    }
    state_.ranks.combine(copy);
    queue_.upload(bytes, copy);
  }

  /// Brings the bounds, the counts of boxes and the better incumbents into the sweep.
  void collect() {
    Model const& model = engine_.model();
    std::vector<Bits> bits(model.top_bits.size());
    queue_.download(sweep_.upper, schedule_.upper);
    queue_.download(tones_, schedule_.tones);
    queue_.download(bits, schedule_.tone_bits);
    Loadings found(model.lines);
    sweep_.boxes.clear();
    for (int k = 0; k < model.tones; ++k) {
      sweep_.candidates += sweep_.boxes.emplace_back(static_cast<std::int64_t>(tones_[k].boxes));
      if (tones_[k].best > sweep_.value[k]) found.add(k, &bits[model.at(k, 0)]);
    }
    adopt(engine_, found, sweep_);
  }

  Engine& engine_;
  Engine::State const& state_;
  device::Queue& queue_;
  device::Workspace const& space_;
  BoundedBuffers const& buffers_;
  Sweep& sweep_;
  Stacks stacks_;
  double least_allowance_;
  int budget_ = 0;
  TwinChains twins_{};
  Schedule schedule_{};
  ScheduleCounts counts_;
  std::vector<ToneSearch> tones_;
};

}  // namespace

bool Engine::search_bounded(Sweep& sweep, BoundedLimits const& limits, Watch const& watch) {
  auto const region = state_->queue->region("tonewise::bounded");
  return BoundedSweep(*this, sweep, limits).run(watch);
}

}  // namespace tonewise::tone
