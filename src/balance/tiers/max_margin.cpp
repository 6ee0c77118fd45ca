#include <algorithm>
#include <utility>

#include "balance/tiers/stage.hpp"
#include "balance/tiers/tiers.hpp"
#include "problem/alone.hpp"
#include "problem/limits.hpp"
#include "problem/thinning.hpp"

namespace tonewise::balance {
namespace {

constexpr char const* margin_stage = "finding the margin";
constexpr double trial_time_share = 0.3;
constexpr double most_large_proof_s = 30;

/// The search for the margin at which the targets are just possible starts with this step, in dB. It ends within the
/// second figure of the targets, or after so many trials.
constexpr double first_margin_step_db = 6;
constexpr double near_share = 2e-4;
constexpr int most_secant_trials = 10;

/// From there it steps down until the targets are met, and up until they are proved impossible. The first step is this
/// share of the tolerance, and each later one goes this many times as far as the last trial suggests.
constexpr double first_step_share = 0.3;
constexpr double least_step_db = 1e-4;
constexpr double overshoot = 1.3;
constexpr int most_margin_steps = 8;
constexpr int most_large_proofs = 2;

constexpr int most_illinois_trials = 40;

/// A share that is this near 1 may be flat there, with targets at the ceilings, and gives no slope to follow.
constexpr double flat_excess = 1e-6;

/// A copy of a problem whose gaps are widened by a margin.
class Margined {
 public:
  Margined(Problem problem, Run& run) : problem_(std::move(problem)), lines_(problem_.lines), run_(run) {
    for (Line const& line : lines_) most_db = std::min(most_db, 10 * std::log10(most_gap / line.gap) - least_step_db);
  }

  /// If the targets are met, the allocation's powers are settled and it becomes the answer.
  Reach at(double margin_db, bool prove) {
    for (std::size_t n = 0; n < lines_.size(); ++n)
      problem_.lines[n].gap = lines_[n].gap * std::pow(10, margin_db / 10);
    Stage stage(run_, margin_stage, trial_time_share, prove && is_large() ? most_large_proof_s : HUGE_VAL);
    Solver solver(problem_, run_.options(), run_.context());
    Reach reach = solver.reach(Goal(problem_).target, prove, stage.run());
    if (reach.share >= 1 && margin_db > answer_db) {
      answer = Claim{reach.allocation.tones};
      settle_powers(solver.engine(), Algorithm::osb, stage.run(), *answer);
      answer_db = margin_db;
    }
    return reach;
  }

  /// Finds by the secant method where the share of the targets that seems possible is 1.
  double find_edge(double margin_db, double step_db) {
    double share = at(margin_db, false).likely_share;
    for (int trial = 0; trial < most_secant_trials && std::abs(share - 1) > near_share && run_.proceed(margin_stage);
         ++trial) {
      double const wanted_db =
          trial == 0 && step_db > 0 ? std::copysign(step_db, share - 1) : (share - 1) / fall_per_db;
      double const next_db =
          std::clamp(margin_db + std::min(wanted_db, 2 * (margin_db + first_margin_step_db)), 0.0, most_db);
      if (std::abs(next_db - margin_db) < least_step_db) break;
      double const next = at(next_db, false).likely_share;
      double const fall = (share - next) / (next_db - margin_db);
      // Over a short step, whole bits hide the slope. Where every tone is full, there is none.
      if (std::abs(share - next) > telling_share) {
        fall_per_db = std::abs(fall);
      } else if (std::abs(next - 1) > telling_share) {
        fall_per_db /= 4;
      }
      margin_db = next_db;
      share = next;
    }
    return margin_db;
  }

  bool is_large() const { return lines_.size() > most_lines_priced_in_full && !is_single_carrier(problem_); }

  double most_db = HUGE_VAL;
  double fall_per_db = 0.03;  ///< Of that share. A line with 11 bits a tone starts like this.
  std::optional<Claim> answer;
  double answer_db = -HUGE_VAL;

 private:
  static constexpr double telling_share = 2e-3;

  Problem problem_;
  std::vector<Line> lines_;  ///< With their own gaps.
  Run& run_;
};

double first_step_db(double edge_db, Run const& run) {
  return std::max(first_step_share * run.options().tolerance * edge_db, least_step_db);
}

void meet_targets_under(double edge_db, Margined& binder, Run& run) {
  double step_db = first_step_db(edge_db, run);
  for (int trial = 0; trial < most_margin_steps && run.proceed(margin_stage); ++trial) {
    double const margin_db = std::max(edge_db - step_db, 0.0);
    if (margin_db <= binder.answer_db) return;
    double const share = binder.at(margin_db, false).share;
    step_db = std::max(2 * step_db, step_db + overshoot * (1 - share) / binder.fall_per_db);
    if (margin_db == 0) return;
  }
}

std::optional<Proof> prove_over(double edge_db, Margined& binder, Run& run) {
  // No Perron bound comes within this share of the targets.
  constexpr double least_large_slack = 0.01;
  double step_db = binder.is_large() ? least_large_slack / binder.fall_per_db : first_step_db(edge_db, run);
  for (int trial = 0; trial < (binder.is_large() ? most_large_proofs : most_margin_steps) && run.proceed(margin_stage);
       ++trial) {
    double const margin_db = std::max(edge_db, binder.answer_db) + step_db;
    if (margin_db > binder.most_db) break;
    Reach const reach = binder.at(margin_db, true);
    if (reach.proof && reach.proof->score < 1)
      return proof_by_conflicts(margin_db, reach.rate_price.size(), {conflict_of(*reach.proof)});
    double const share = reach.proof ? reach.proof->score : reach.likely_share;
    step_db = std::max(2 * step_db, step_db + overshoot * (share - 1) / binder.fall_per_db);
  }
  return {};
}

/// With continuous loading the share falls smoothly, unless it is flat at the ceilings. This finds where `share_at` is
/// 1 by the Illinois method, from a margin at which it is over that. Returns a margin just past the place.
template <class Share>
double cross_one(Share const& share_at, double low_db, double high_db, Margined& binder, Run& run) {
  double over = share_at(low_db) - 1;
  if (over < 0) return low_db;
  double under = share_at(high_db) - 1;
  for (; under >= 0 && high_db < binder.most_db && run.proceed(margin_stage); under = share_at(high_db) - 1) {
    over = under;
    low_db = std::exchange(high_db, std::min(2 * high_db + first_margin_step_db, binder.most_db));
  }
  for (int trial = 0, side = 0; trial < most_illinois_trials && under < 0 && run.proceed(margin_stage); ++trial) {
    double const step_db = first_step_db(high_db, run) / 2;
    if (high_db - low_db <= 2 * step_db) break;
    double const share_of_way = over < flat_excess ? 0.5 : over / (over - under);
    double const margin_db =
        std::clamp(low_db + (high_db - low_db) * share_of_way, low_db + step_db, high_db - step_db);
    double const excess = share_at(margin_db) - 1;
    int const now = excess >= 0 ? 1 : -1;
    (now > 0 ? low_db : high_db) = margin_db;
    (now > 0 ? over : under) = excess;
    if (std::exchange(side, now) == now) (now > 0 ? under : over) /= 2;
  }
  return high_db;
}

double find_continuous_margin(Margined& binder, Run& run) {
  auto const likely = [&](double margin_db) {
    Reach const reach = binder.at(margin_db, false);
    return std::max(reach.likely_share, reach.share);
  };
  double const edge_db = cross_one(likely, 0, std::min(2 * first_margin_step_db, binder.most_db), binder, run);
  // With few tones, a duality gap can keep the spectra that are found well short of that.
  auto const reached = [&](double margin_db) { return binder.at(margin_db, false).share; };
  if (binder.answer_db < edge_db - first_step_db(edge_db, run) && edge_db > 0)
    cross_one(reached, std::max(binder.answer_db, 0.0), edge_db, binder, run);
  return edge_db;
}

double find_whole_margin(Problem const& problem, Margined& binder, Run& run) {
  double edge_db = 0;
  bool const scouts = problem.lines.size() > most_lines_in_a_moment;
  if (scouts) {
    Margined likeness(likeness_of(problem, scouted_tones), run);
    edge_db = likeness.find_edge(0, first_margin_step_db);
    binder.fall_per_db = likeness.fall_per_db;
  }
  edge_db = binder.find_edge(edge_db, scouts ? 0 : first_margin_step_db);
  meet_targets_under(edge_db, binder, run);
  return edge_db;
}

/// Returns none if the targets were not met with any margin.
std::optional<Claim> claim_margin(Problem const& problem, bool proves, Run& run) {
  Margined binder(problem, run);
  double const edge_db =
      is_continuous(problem) ? find_continuous_margin(binder, run) : find_whole_margin(problem, binder, run);
  if (!binder.answer) return {};
  run.objective = binder.answer_db;
  std::optional<Proof> proof = proves ? prove_over(edge_db, binder, run) : std::nullopt;
  binder.answer->proof = std::move(proof);
  return std::move(binder.answer);
}

}  // namespace

Solution widen_margin(Problem const& problem, Run& run) {
  Plan const plan = validated_plan(problem, run.options(), run.context());
  Goal const goal(problem);
  bool const hopeless = has_hopeless_target(problem);
  if (auto claim = hopeless ? std::nullopt : claim_margin(problem, plan.proof.kind != ProofPlan::Kind::none, run))
    return judge(goal, std::move(*claim), plan.algorithm, run);
  // This either proves the targets impossible, or meets them after all.
  Solver solver(problem, run.options(), run.context());
  Claim claim = solver.search(
      {solver.model(), {problem, Objective::weighted_sum, std::vector<double>(goal.weight.size()), goal.target}}, run);
  claim.proof.reset();
  return solver.conclude(goal, std::move(claim), run);
}

}  // namespace tonewise::balance
