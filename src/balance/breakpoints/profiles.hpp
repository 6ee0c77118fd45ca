#pragma once

#include <cmath>
#include <vector>

#include "balance/breakpoints/knots.hpp"

namespace tonewise::balance {

/// The profiles of ideal modems, which send just what their knots say. The first and last knots are on the end tones.
class ProfileSet final : public Profiles {
 public:
  /// The knots are fitted to `start_w`, which is (tone, line), and lowered until the masks and budgets hold, if they
  /// can.
  ProfileSet(tone::Model const& model, ProfileGrid const& grid, std::vector<PsdProfile> profiles,
             std::size_t most_knots, std::vector<double> const& start_w);

  std::vector<PsdProfile> const& profiles() const override { return profiles_; }
  Totals const* totals() const override { return &totals_; }
  double spare_w(std::size_t profile) const override {
    return shared_[profile].budget_w - totals_.power_w[profiles_[profile].lines[0]];
  }

  Effect try_knots(std::size_t profile, std::vector<Knot> const& knots, int first, int last, Prices const& prices,
                   double softness) const override;
  void set_knots(std::size_t profile, std::vector<Knot> const& knots, int first, int last) override;

 private:
  struct Shared {
    double budget_w;
    std::vector<double> mask_w;  ///< Per tone, the least of the lines' that are not notched there.
    std::vector<double> sent_w;
  };

  std::vector<Knot> fit(std::size_t profile, std::size_t most_knots, std::vector<double> const& start_w) const;
  void lower_to_limits(std::size_t profile, std::vector<Knot>& knots) const;
  double level_at(std::vector<Knot> const& knots, int k) const;
  double watts_at(std::size_t profile, std::vector<Knot> const& knots, int k) const;
  /// Calls visit(line, its power, its interference) for the tone as it would be if the profile sent `watts` there.
  template <class Visit>
  void each_receiver(std::size_t profile, int k, double watts, Visit const& visit) const;

  tone::Model const& model_;
  ProfileGrid const& grid_;
  std::vector<PsdProfile> profiles_;
  std::vector<Shared> shared_;
  std::vector<std::size_t> profile_of_;
  // (tone, line)
  std::vector<char> on_;
  std::vector<double> power_w_, interference_w_;
  Totals totals_;
};

}  // namespace tonewise::balance
