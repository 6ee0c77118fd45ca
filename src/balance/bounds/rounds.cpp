#include "balance/bounds/rounds.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <unordered_set>

namespace tonewise::balance {
namespace {

/// The first round is the work of this many roots, and each later one this many times more.
constexpr int first_roots = 24;
constexpr double round_growth = 4;

/// The first round is what any proof falls back on, so it may take this much longer than the run is allowed.
constexpr double first_round_grace_s = 1;

/// A round that would leave less than this many times its own time is the last, and takes this share of what is left.
/// It is planned with too much work, since a search can give up nodes to keep pace, but cannot add any.
constexpr double least_time_left = 4;
constexpr double last_round_share = 0.96;
constexpr double last_round_excess = 1.25;

/// The rounds end when one of at least this much work closes less than this share of the gap...
constexpr double least_patient_work_s = 4;
constexpr double least_closed_share = 0.1;

/// ...or before the trees would take more memory than this.
constexpr double most_proof_bytes = 256e6;

// The exact search is tried on one open tone in this many, each with up to this many times its share of the round's
// work. It goes on to the others if it closes this share of the sample's gap.
constexpr std::size_t probe_stride = 48;
constexpr double probe_overrun = 2;
constexpr double winning_share = 0.5;

/// One core's time for a box of the exact search, as a fit to the benchmarks.
double box_seconds(double lines) { return 2e-7 + 3e-9 * lines * lines + 3e-11 * std::pow(lines, 3); }

void bound_without_crosstalk(tone::Model const& model, tone::Sweep& sweep) {
  for (int k = 0; k < model.tones; ++k) {
    double bound = 0;
    for (int n = 0; n < model.lines; ++n) {
      std::size_t const i = model.at(k, n);
      double bit_cost = sweep.prices.per_watt[n] * model.noise_w[i];
      for (int bit = 0; bit < model.top_bits[i] && bit_cost < sweep.prices.per_bit[n]; ++bit, bit_cost *= 2)
        bound += sweep.prices.per_bit[n] - bit_cost;
    }
    sweep.upper[k] = std::min(sweep.upper[k], std::max(bound, sweep.value[k]));
  }
}

tone::Sweep const& without_crosstalk(tone::Model const& model, tone::Sweep& sweep) {
  bound_without_crosstalk(model, sweep);
  return sweep;
}

std::vector<int> open_tones(tone::Sweep const& sweep, double allowance) {
  std::vector<int> open;
  for (int k = 0; k < sweep.best.size(); ++k) {
    if (sweep.upper[k] > sweep.value[k] + allowance) open.push_back(k);
  }
  return open;
}

double gap_of(tone::Sweep const& sweep, std::vector<int> const& tones) {
  double gap = 0;
  for (int const k : tones) gap += sweep.upper[k] - sweep.value[k];
  return gap;
}

double proof_bytes(tone::Sweep const& sweep) {
  std::unordered_set<certificate::ProofTree const*> counted;
  double bytes = 0;
  for (auto const& tree : sweep.trees) {
    if (tree && counted.insert(tree.get()).second) bytes += static_cast<double>(tree->bytes.size());
  }
  return bytes;
}

}  // namespace

ProofRounds::ProofRounds(tone::Engine& engine, Run& run, tone::Sweep& sweep)
    : engine_(engine),
      run_(run),
      planner_(engine.model(), without_crosstalk(engine.model(), sweep)),
      guides_(engine.model().lines),
      work_s_(std::min(first_roots, engine.model().tones) * tone::perron_search_seconds(engine.model().lines, 1)) {}

bool ProofRounds::search_by_perron(tone::Sweep& sweep, double allowance, double seconds, tone::Watch const& watch) {
  std::vector<tone::ToneGroup> const groups = planner_.plan(sweep, allowance, work_s_);
  double const began_s = run_.elapsed_s();
  tone::PerronResult const result = tone::search_perron(engine_, sweep, groups, seconds, watch);
  if (planned_seconds(groups) > 0) seconds_per_work_ = (run_.elapsed_s() - began_s) / work_s_;
  planner_.learn(groups, result.groups);
  guides_ = tone::guides_of(groups, result.groups, engine_.model().lines);
  if (getenv("TWD")) { double n=0,nu=0,did=0,l=0; for (size_t i=0;i<groups.size();++i){n+=result.groups[i].nodes;nu+=groups[i].noise_units;l+=groups[i].lines;did+=tone::perron_search_seconds(groups[i].lines,result.groups[i].nodes);} double v=0,u=0; for(size_t k=0;k<sweep.value.size();++k){v+=sweep.value[k];u+=sweep.upper[k];} //DBG
    fprintf(stderr,"[%.1f] round work %.2f did %.2f wall %.2f groups %zu (nu %.0f) lines %.0f nodes/g %.1f value %.0f upper %.0f MB %.0f\n",run_.elapsed_s(),work_s_,did,run_.elapsed_s()-began_s,groups.size(),nu,l/groups.size(),n/groups.size(),v,u,proof_bytes(sweep)/1e6);} //DBG
  return result.complete;
}

bool ProofRounds::search_by_boxes(tone::Sweep& sweep, double allowance, tone::Watch const& watch) {
  std::vector<int> const open = open_tones(sweep, allowance);
  if (open.empty()) return true;
  double const share = std::min(probe_overrun / static_cast<double>(open.size()), 1.0);
  auto const boxes = static_cast<std::int64_t>(1 + share * work_s_ / box_seconds(engine_.model().lines));
  std::vector<double> const before = sweep.upper;
  bool complete = true;
  // A search that is cut short proves little, and has no tree to show for it.
  auto const search = [&](std::vector<int> const& tones) {
    tone::BoundedLimits limits{std::vector<double>(before.size(), HUGE_VAL), boxes};
    for (int const k : tones) limits.allowance[k] = 0;
    complete = engine_.search_bounded(sweep, limits, watch);
    for (int const k : open_tones(sweep, allowance)) sweep.upper[k] = std::max(before[k], sweep.value[k]);
  };
  std::vector<int> sample;
  std::size_t const samples = 1 + (open.size() - 1) / probe_stride;
  for (std::size_t i = 0; i < samples; ++i) sample.push_back(open[(2 * i + 1) * open.size() / (2 * samples)]);
  double const sample_gap = gap_of(sweep, sample);
  search(sample);
  if (getenv("TWD")) fprintf(stderr,"[%.1f]   probe %zu x %ld: %.2f -> %.2f\n",run_.elapsed_s(),samples,boxes,sample_gap,gap_of(sweep,sample)); //DBG
  if (gap_of(sweep, sample) > (1 - winning_share) * sample_gap) {
    for (int const k : sample) sweep.upper[k] = std::max(before[k], sweep.value[k]);
  } else if (complete) {
    search(open);
  }
  return complete;
}

bool ProofRounds::advance(tone::Sweep& sweep, double allowance, tone::Watch const& watch) {
  device::Ranks const& ranks = run_.context().ranks;
  std::vector<int> const open = open_tones(sweep, allowance);
  if (open.empty()) return false;
  double const gap = gap_of(sweep, open);
  if (rounds_++ == 0) {
    double const grace_ends_s = run_.elapsed_s() + first_round_grace_s;
    search_by_perron(sweep, allowance, HUGE_VAL,
                     [&](double done) { return watch(done) || !ranks.any(run_.elapsed_s() >= grace_ends_s); });
  } else {
    double const left_s = last_round_share * (run_.options().time_limit_s - run_.elapsed_s());
    double const affordable_s = ranks.from_each(left_s / seconds_per_work_).front();
    bool const last = affordable_s < (1 + least_time_left) * work_s_ && work_s_ >= least_patient_work_s / round_growth;
    if (last) {
      // The clock now decides what is proved.
      run_.run_out_of_time();
      work_s_ = std::min(last_round_excess * affordable_s, work_s_ * most_proof_bytes / (round_growth * proof_bytes(sweep)));
    }
    if (!search_by_perron(sweep, allowance, last ? left_s : HUGE_VAL, watch) || last) return false;
  }
  if (!watch(0) || !search_by_boxes(sweep, allowance, watch)) return false;
  bool const closing = work_s_ < least_patient_work_s || gap_of(sweep, open) < (1 - least_closed_share) * gap;
  work_s_ *= round_growth;
  return closing && round_growth * proof_bytes(sweep) < most_proof_bytes;
}

}  // namespace tonewise::balance
