#pragma once

#include "device/lanes/line_group.hpp"
#include "tone/device_model.hpp"

namespace tonewise::tone {

/// The wires behind a precoder, at one loading of a tone. They are further border rows of a Corner's matrix.
///
/// With V = |P|^2 they hold V (I - S G)^-1: the power on each wire for a watt that is injected into each line's
/// symbols, once the other lines have made up for it. On a tone without crosstalk that is V at every loading.
template <class Group>
class Wires {
  using Row = typename Group::Row;

 public:
  KOKKOS_FUNCTION Wires(Group const& group, device::Scratch& scratch)
      : cap(scratch), power(scratch), group_(group), own_(scratch.take(group.lines())), column_(scratch) {}

  /// Goes to silence on this tone, and sets the price of a watt of each line's symbols.
  KOKKOS_FUNCTION void reset(ToneData const& tone, Row& symbol_price) {
    // The prices do not change within a launch.
    if (priced_ != tone.wire_gains) {
      priced_ = tone.wire_gains;
      group_.each([&](int n) {
        column_[n] = tone.per_watt[n];
        symbol_price[n] = 0;
      });
      group_.add_rows(tone.wire_gains, column_, symbol_price);
    }
    group_.each([&](int n) {
      cap[n] = tone.wire_cap[n];
      power[n] = 0;
      column_[n] = 0;
    });
    take_gains(tone.wire_gains, tone.has_crosstalk);
  }

  KOKKOS_FUNCTION void assign(Wires const& other) {
    group_.each([&](int n) { power[n] = other.power[n]; });
    take_gains(other.gains_, other.has_crosstalk);
  }

  /// Follows a Corner's rank-one update.
  KOKKOS_FUNCTION void move(int line, double injected, Row const& pivot_row) {
    group_.load_column(gains_, line, column_);
    group_.each([&](int n) { power[n] += column_[n] * injected; });
    if (has_crosstalk) group_.add_outer_product(column_, pivot_row, own_);
  }

  KOKKOS_FUNCTION bool within_caps() const {
    return !group_.any([&](int n) { return !(power[n] <= cap[n]); });
  }

  /// What a wire has left under its cap. It is never 0.
  KOKKOS_FORCEINLINE_FUNCTION double room(int n) const {
    return device::greater(cap[n] - power[n], DBL_EPSILON * cap[n]);
  }

  /// Sets, for a watt injected into each line, the share of its room that the worst wire loses.
  KOKKOS_FUNCTION void find_strain(Row& strain) {
    group_.each([&](int n) { column_[n] = 1 / room(n); });
    group_.max_of_rows(gains_, column_, strain);
  }

  /// One wire's power for a watt injected into each line.
  KOKKOS_FORCEINLINE_FUNCTION double const* row(int wire) const { return gains_ + wire * group_.width(); }

  Row cap, power;
  bool has_crosstalk = false;

 private:
  KOKKOS_FUNCTION void take_gains(double const* gains, bool will_change) {
    has_crosstalk = will_change;
    gains_ = will_change ? own_ : gains;
    if (will_change) group_.copy_matrix(gains, own_);
  }

  Group group_;
  double* own_;
  double const* gains_ = nullptr;
  double const* priced_ = nullptr;
  Row column_;
};

/// What stands in their place without a precoder.
struct NoWires {
  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION NoWires(Group const& /*group*/, device::Scratch& /*scratch*/) {}

  static constexpr bool has_crosstalk = true;
};

}  // namespace tonewise::tone
