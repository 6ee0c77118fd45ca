#pragma once

// The knobs of power back-off, and what static spectra give at any setting of them.

#include <array>
#include <optional>
#include <tuple>
#include <vector>

#include "input/scenario/scenario.hpp"
#include "problem/goal.hpp"

namespace tonewise::tools {

struct BackOff {
  std::vector<plant::UpboBand> upbo;
  std::optional<plant::Dpbo> dpbo;
};

/// Two knobs that go together, in the standard's steps: a and b of one band, or ESEL and MUS.
using Turn = std::array<int, 2>;
using Setting = std::vector<Turn>;

struct KnobPair {
  Turn least, most;
  Turn most_scanned;  ///< A first scan goes no further than this.
  Turn middle;        ///< Where it stands while another pair is scanned.
  double steps_per_db;
  double shear;  ///< How many steps of the first knob do as much as one of the second, in the middle of the band.
};

class Knobs {
 public:
  /// Upstream, they are for the scenario's `upbo` bands, or else for its bands above US0. There may be none.
  explicit Knobs(input::Scenario const& scenario);

  BackOff back_off(Setting const& setting) const;

  /// The nearest to the scenario's own back-off.
  Setting present() const { return present_; }

  std::vector<KnobPair> pairs;

 private:
  BackOff pattern_;
  Setting present_;
};

/// The problem's masks under this back-off.
std::vector<double> masks_under(input::Scenario const& scenario, BackOff const& back_off);

/// How good some rates are: first by the targets, then by the objective, and then by what is near the targets or left.
using Standing = std::tuple<double, double, double>;

Standing standing_of(Goal const& goal, Totals const& totals);

/// One binder, on all of its tones or on a sample, whose static spectra can be found quickly for any back-off.
class StaticBinder {
 public:
  /// `pattern` has the bands that will be asked for.
  StaticBinder(input::Scenario const& scenario, std::vector<int> const& tones, BackOff const& pattern);

  Problem const& problem() const { return shell_.problem; }

  Totals totals(BackOff const& back_off);

  /// It is that of totals(), but for a margin, which needs the spectra themselves.
  Standing standing(BackOff const& back_off);

 private:
  std::vector<double> spectra(BackOff const& back_off);

  input::Scenario shell_;  ///< The scenario on those tones.
  std::vector<input::LineLayout> lines_;
  std::vector<double> open_mask_w_;  ///< With none of the back-off that is tuned.
  /// For each band and (tone, line), what its back-off allows with a reference a, and b = 0.
  std::vector<std::vector<double>> allowed_w_;
};

}  // namespace tonewise::tools
