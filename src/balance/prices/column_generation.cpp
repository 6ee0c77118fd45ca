#include "balance/prices/column_generation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <cstdio>

#include "tone/perron/search.hpp"
#define ENV(n,d) (getenv(n)?atof(getenv(n)):(d)) //DBG

namespace tonewise::balance {
namespace {

// None of these constants can make a bound wrong. Values are in rewards, of which a bit is worth about 1.

constexpr int warm_up_rounds = 4;
constexpr double least_warm_up_factor = 0.25;
constexpr double most_warm_up_factor = 2;

/// The master program is solved at most this many times, and this many more for each row.
constexpr int base_rounds = 400;
constexpr int rounds_per_row = 10;

// The trust region is a factor around each dual. Its logarithm is halved when the dual stays inside or turns back, and
// grows when the region stops the dual, faster if it did so last time too.
constexpr double first_radius = 1.3;
constexpr double least_radius = 1.05;
constexpr double most_radius = 64;
constexpr double shrinking = 0.5;
constexpr double first_growth = 1.25;
constexpr double repeated_growth = 2;
constexpr double most_dual = 1e12;

/// A factor alone could neither reach 0 nor leave it, so the region is also widened by this share of a typical dual.
constexpr double additive_share = 0.02;

/// Slacks, and duals as a share of a typical one, are zero under this. The master's nudges leave such traces.
constexpr double master_tolerance = 1e-7;

/// Gains under this for each tone may be the master's nudges, and are not pursued.
constexpr double nudge_per_tone = 4e-9;

/// A loading this little behind its tone's best may be ahead at the next prices, so it is pooled too.
constexpr double pooled_loss = 0.2;

// A local search takes about this many flops times the cube of the lines. A piece of work is about a second's worth.
constexpr double descent_flops = 10;
constexpr double kick_flops = 100;
constexpr double piece_flops = 1e10;
constexpr double least_piece = 16;
constexpr double most_piece = 1e6;

/// Fresh starts are made on at least this many tones. The stride between them may always reach `usual_stride`.
constexpr int least_sampled_tones = 16;
constexpr int usual_stride = 8;

/// The tones from which a tone borrows loadings, as offsets from it.
constexpr std::array neighbour_offsets{-1, 1, -4, 4, -16, 16};

}  // namespace

ColumnGeneration::ColumnGeneration(tone::Engine& engine, Pool& pool, PricedGoal const& goal, Run& run)
    : engine_(engine),
      pool_(pool),
      goal_(goal),
      run_(run),
      duals_(goal.first_duals),
      radius_(goal.rows(), first_radius),
      held_back_(goal.rows()),
      mixed_(goal.model.silence()),
      best_(mixed_),
      best_value_(goal.model.tones) {}

bool ColumnGeneration::proceed() { return run_.proceed_until(pricing_time_share, "finding prices"); }

/// A few rounds that scale each price by its line's power over budget fill the pools near the right prices.
void ColumnGeneration::warm_up() {
  for (int round = 0; round < warm_up_rounds && (round == 0 || proceed()); ++round) {
    engine_.improve(prices(), round == 0 ? tone::Effort::grow : tone::Effort::descend, mixed_);
    pool_.add(mixed_);
    std::vector<double> const usage = goal_.usage_of(mixed_);
    for (auto const& group : goal_.groups) {
      int const row = goal_.power_row[group.front()];
      duals_[row] *= std::clamp(tones_each_ * usage[row] / goal_.limit[row], least_warm_up_factor, most_warm_up_factor);
    }
  }
  warm_ = true;
}

void ColumnGeneration::set_trust_region(MasterProgram& program) const {
  for (int i = 0; i < goal_.rows(); ++i) {
    double const step = additive_share * goal_.dual_scale[i] * (radius_[i] - 1);
    program.lower[i] = std::max(0.0, duals_[i] / radius_[i] - step);
    program.upper[i] = std::min(most_dual, duals_[i] * radius_[i] + step);
  }
}

/// Adds the loadings that could be their tone's best somewhere in the trust region. Returns their pool entries.
std::vector<int> ColumnGeneration::add_pools(MasterProgram& program) const {
  std::size_t const rows = goal_.rows();
  std::vector<int> entries;
  std::vector<double> reward;
  std::vector<double> usage;
  for (int const k : mixed_.tone) {
    int const size = pool_.size(k);
    reward.resize(size);
    usage.assign(size * rows, 0);
    int best = 0;
    double most = 0;
    for (int entry = 0; entry < size; ++entry) {
      double value = reward[entry] = goal_.column(pool_.bits(k, entry), pool_.power_w(k, entry), &usage[entry * rows]);
      for (std::size_t i = 0; i < rows; ++i) value -= usage[entry * rows + i] * duals_[i];
      best = value > most ? entry : best;
      most = std::max(most, value);
    }
    for (int entry = 0; entry < size; ++entry) {
      double lead = reward[entry] - reward[best];
      for (std::size_t i = 0; i < rows; ++i) {
        double const more = usage[entry * rows + i] - usage[best * rows + i];
        lead -= std::min(more * program.lower[i], more * program.upper[i]);
      }
      if (lead < 0) continue;
      program.add_column(reward[entry], &usage[entry * rows]);
      entries.push_back(entry);
    }
    program.end_block();
  }
  return entries;
}

/// Moves the duals to the best mix of the pools. Returns about how much the trust region kept the value from falling.
double ColumnGeneration::solve_master() {
  pool_.thin(prices());
  // The program is for the sample's share of the binder.
  auto const shared = [&](std::vector<double> whole) {
    for (double& entry : whole) entry /= tones_each_;
    return whole;
  };
  MasterProgram program(shared(goal_.limit));
  set_trust_region(program);
  std::vector<int> const entries = add_pools(program);
  for (auto const& level : goal_.level_columns()) {
    std::vector<double> const column = shared(level);
    program.add_column(column[0], &column[1]);
  }
  if (program.columns() > static_cast<int>(entries.size())) program.end_block();
  Mix const mix = solve(program, duals_, [&] { return proceed(); });

  double withheld = 0;
  for (int i = 0; i < goal_.rows(); ++i) {
    bool const above =
        mix.duals[i] == program.upper[i] && mix.slack[i] < -master_tolerance && program.upper[i] < most_dual;
    bool const below = mix.duals[i] == program.lower[i] && mix.slack[i] > master_tolerance && program.lower[i] > 0;
    int const side = static_cast<int>(above) - static_cast<int>(below);
    if (side != 0) withheld += std::abs(mix.slack[i]) * (mix.duals[i] + goal_.dual_scale[i]);
    double growth = side == held_back_[i] ? repeated_growth : first_growth;
    if (side == 0 || side == -held_back_[i]) growth = shrinking;
    radius_[i] = std::clamp(std::pow(radius_[i], growth), least_radius, most_radius);
    held_back_[i] = side;
    duals_[i] = mix.duals[i] < master_tolerance * goal_.dual_scale[i] && !above ? 0 : mix.duals[i];
  }
  Prices const at = prices();
  for (int item = 0; item < mixed_.size(); ++item) {
    int const entry = entries[mix.heaviest[item]];
    std::copy_n(pool_.bits(mixed_.tone[item], entry), mixed_.lines, mixed_.bits_of(item));
    std::copy_n(pool_.power_w(mixed_.tone[item], entry), mixed_.lines, mixed_.power_of(item));
    mixed_.feasible[item] = 1;
    best_value_[item] = lagrangian(at, mixed_.bits_of(item), mixed_.power_of(item));
  }
  best_ = mixed_;
  value_ = tones_each_ * mix.value;
  return tones_each_ * withheld;
}

/// Pools what a search found, where that beats the best loading known, and raises the value by as much.
void ColumnGeneration::keep(Loadings const& found) {
  Prices const at = prices();
  Loadings better = found;
  for (int item = 0; item < found.size(); ++item) {
    int const k = item_of(found.tone[item]);
    double const gain = lagrangian(at, found.bits_of(item), found.power_of(item)) - best_value_[k];
    // The best itself is in the pool already.
    if (gain < -pooled_loss || gain == 0) better.feasible[item] = 0;
    if (better.feasible[item] == 0 || gain < 0) continue;
    value_ += tones_each_ * gain;
    best_value_[k] += gain;
    std::copy_n(found.bits_of(item), found.lines, best_.bits_of(k));
    std::copy_n(found.power_of(item), found.lines, best_.power_of(k));
  }
  pool_.add(better);
}

/// Runs a local search from each start, in pieces between which the run may stop.
void ColumnGeneration::improve(tone::Effort effort, Loadings const& starts) {
  double const cost = std::pow(starts.lines, 3) * (effort == tone::Effort::kick ? kick_flops : descent_flops);
  int const step = static_cast<int>(std::clamp(piece_flops / cost, least_piece, most_piece));
  for (int first = 0; first < starts.size() && (first == 0 || proceed()); first += step) {
    Loadings piece(starts.lines);
    for (int item = first; item < std::min(first + step, starts.size()); ++item)
      piece.add(starts.tone[item], starts.bits_of(item));
    engine_.improve(prices(), effort, piece);
    keep(piece);
  }
}

/// On a sample of the tones, a different one each time, climbs from silence and from each line alone.
void ColumnGeneration::start_afresh() {
  int const lines = best_.lines;
  int const stride = std::clamp(best_.size() / least_sampled_tones, 1, std::max(usual_stride, lines));
  std::vector<Bits> bits(lines);
  Loadings silent(lines);
  Loadings alone(lines);
  Prices const at = prices();
  for (int item = 3 * fresh_starts_++ % stride; item < best_.size(); item += stride) {
    int const k = best_.tone[item];
    silent.add(k, bits.data());
    for (auto const& group : goal_.groups) {
      int const n = group.front();
      std::size_t const i = goal_.model.at(k, n);
      double const water_filled_bits = std::log2(1 + at.per_bit[n] / (at.per_watt[n] * goal_.model.noise_w[i]));
      if (!(water_filled_bits >= 1) || goal_.model.top_bits[i] == 0) continue;
      alone.add(k, bits.data());
      alone.bits_of(alone.size() - 1)[n] =
          static_cast<Bits>(std::min<double>(water_filled_bits, goal_.model.top_bits[i]));
    }
  }
  improve(tone::Effort::grow, silent);
  improve(tone::Effort::descend, alone);
}

/// Nearby tones have nearly the same gains, so a pattern that one has found often suits the others. After the first
/// pass only the tones that have just gained pass theirs on.
void ColumnGeneration::borrow_from_neighbours(double negligible, std::vector<double> before) {
  before.resize(best_value_.size(), -HUGE_VAL);
  for (double value_before = -HUGE_VAL; value_ > value_before + negligible && proceed();) {
    Loadings starts(best_.lines);
    for (int k = 0; k < best_.size(); ++k) {
      int const first = starts.size();
      for (int const step : neighbour_offsets) {
        int const other = k + step;
        if (other < 0 || other >= best_.size() || best_value_[other] <= before[other]) continue;
        Bits const* const bits = best_.bits_of(other);
        auto const same = [&](Bits const* loading) { return std::equal(bits, bits + best_.lines, loading); };
        bool known = same(best_.bits_of(k));
        for (int item = first; item < starts.size() && !known; ++item) known = same(starts.bits_of(item));
        if (!known) starts.add(best_.tone[k], bits);
      }
    }
    before = best_value_;
    value_before = value_;
    improve(tone::Effort::descend, starts);
  }
}

double ColumnGeneration::negligible(double precision) const {
  return std::max(precision * std::abs(value_), nudge_per_tone * goal_.model.tones);
}

double ColumnGeneration::follow(Loadings const& guides, double precision) {
  double const before = value_;
  std::vector<double> const values = best_value_;
  improve(tone::Effort::follow, guides);
  borrow_from_neighbours(negligible(precision), values);
  return (value_ - before) * goal_.score_per_reward;
}

/// Rounds the root of the Perron search on each tone in use.
void ColumnGeneration::follow_roots() {
  tone::Sweep sweep(goal_.model, prices(), goal_.model.silence());
  std::vector<tone::ToneGroup> groups;
  for (int item = 0; item < best_.size(); ++item) groups.push_back({best_.tone[item], 1, false, 1, 0, best_.lines});
  auto const result = tone::search_perron(engine_, sweep, groups, HUGE_VAL, [&](double) { return proceed(); });
  improve(tone::Effort::follow, tone::guides_of(groups, result.groups, best_.lines));
}

bool ColumnGeneration::iterate(double precision, Searches searches) {
  for (int round = 0; round < base_rounds + rounds_per_row * goal_.rows(); ++round) {
    double t0=run_.elapsed_s(), v0=0; std::string dbg; auto const D=[&](char const* n){ char b[99]; snprintf(b,99," %s %+.0f %.2fs",n,value_-v0,run_.elapsed_s()-t0); dbg+=b; t0=run_.elapsed_s(); v0=value_;}; //DBG
    double const withheld = solve_master();
    D("master"); //DBG
    double const mixed_value = value_;
    double const least_gain = negligible(precision);
    // The mix has converged if it is nearly the best, or shows that the targets are out of reach.
    auto const has_converged = [&] {
      bool const hopeless = value() + least_gain * goal_.score_per_reward < goal_.least_score();
      return hopeless || (withheld <= least_gain && value_ - mixed_value <= least_gain);
    };
    // The dearer searches run once early, so that the prices settle on good patterns, and then only to confirm.
    auto const search_harder = [&] { return (fresh_starts_ == 0 || has_converged()) && proceed(); };
    if (!proceed()) return false;
    improve(tone::Effort::descend, best_);
    D("descend"); //DBG
    if (fresh_starts_ > 0 && search_harder() && (searches != Searches::near || ENV("BORROW",1))) {borrow_from_neighbours(least_gain);
    D("borrow");} //DBG
    if (searches == Searches::near && ENV("SWAP",0) && search_harder()) { improve(tone::Effort::swap, best_); D("swap"); }
    if (searches != Searches::near && search_harder()) {
      if (searches == Searches::guided) {follow_roots();
      D("roots");} //DBG
      if (searches == Searches::all || ENV("AFRESH",1)) start_afresh(); else ++fresh_starts_;
      D("afresh"); //DBG
      if (proceed() && (searches == Searches::all || ENV("KICK",1))) improve(tone::Effort::kick, best_);
      D("kick"); //DBG
      if (value_ - mixed_value > least_gain / 4) borrow_from_neighbours(least_gain);
      D("borrow"); //DBG
    }
    if (getenv("TWD") && ENV("TWD",0)>1) fprintf(stderr,"[%.1f] s%d wh %.0f%s\n",run_.elapsed_s(),stride_,withheld,dbg.c_str()); //DBG
    if (has_converged()) return proceed();
  }
  return false;
}

bool ColumnGeneration::converge(double precision) {
  if (!warm_) warm_up();
  return iterate(precision, Searches::all);
}

/// Goes over to one tone in `stride`. Each starts from the best loadings of the nearest tones that were in use.
void ColumnGeneration::take_sample(int stride) {
  int const tones = goal_.model.tones;
  Loadings const earlier = best_;
  Loadings sample(best_.lines);
  Loadings starts(best_.lines);
  std::vector<Bits> const silent(best_.lines);
  for (int k = stride / 2; k < tones; k += stride) {
    sample.add(k, silent.data());
    auto const above = static_cast<int>(std::lower_bound(earlier.tone.begin(), earlier.tone.end(), k) - earlier.tone.begin());
    for (int const item : {above - 1, above}) {
      if (warm_ && item >= 0 && item < earlier.size()) starts.add(k, earlier.bits_of(item));
    }
  }
  sample.power_w.resize(sample.bits.size());
  sample.feasible.assign(sample.size(), 1);
  stride_ = stride;
  tones_each_ = static_cast<double>(tones) / sample.size();
  best_value_.assign(sample.size(), 0);
  best_ = mixed_ = sample;
  if (warm_) improve(tone::Effort::descend, starts);
}

bool ColumnGeneration::converge_from_samples(double precision) {
  if (warm_) return iterate(precision, Searches::near);
  int stride = std::max(1, goal_.model.tones / static_cast<int>(ENV("SAMPLES",128)));
  take_sample(stride);
  warm_up();
  bool converged = iterate(ENV("P0",3)*precision, Searches::guided);
  while (stride > 1) {
    stride = stride <= ENV("LAST",6) ? 1 : stride / 4;
    take_sample(stride);
    if (getenv("TWD")) fprintf(stderr,"[%.1f] sampled %d\n",run_.elapsed_s(),stride); //DBG
    converged = iterate(precision, Searches::near);
  }
  return converged;
}

}  // namespace tonewise::balance
