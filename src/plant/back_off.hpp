#pragma once

// Power back-off, which keeps short lines from drowning long ones. docs/standards.md has the formulas.

#include <optional>
#include <vector>

#include "plant/spectrum.hpp"

namespace tonewise::plant {

/// kl0: the least loss in dB over sqrt(f / 1 MHz), among the tones from 1 MHz up, or all if none is that high.
double electrical_length_db(std::vector<double> const& frequencies_hz, std::vector<double> const& direct_gains);

/// Upstream power back-off in one band, from `from_hz` to `to_hz` inclusive.
struct UpboBand {
  // What the standards allow of a and b.
  static constexpr double least_a = 40;
  static constexpr double most_a = 80.95;
  static constexpr double most_b = 40.95;
  static constexpr double step = 0.01;

  bool covers(double frequency_hz) const { return frequency_hz >= from_hz && frequency_hz <= to_hz; }

  /// The PSD at which a line of this electrical length arrives at -a - b sqrt(f / 1 MHz) dBm/Hz. With a reference
  /// length, a line that is shorter sends more, since it shares less of the cable.
  double sent_dbm_hz(double length_db, double frequency_hz) const;

  double from_hz;
  double to_hz;
  double a;
  double b;
  std::optional<double> reference_length_db{};
};

/// Downstream power back-off: a cabinet sends no more than the exchange's lines have left when they pass it.
struct Dpbo {
  static constexpr double step_db = 0.5;
  static constexpr double cable_step = 1.0 / 256;
  static constexpr double most_esel_db = 255.5;
  static constexpr double least_mus_dbm_hz = -127.5;

  /// The mask on each of these rising frequencies. It is infinite where there is no back-off.
  std::vector<double> mask_dbm_hz(std::vector<double> const& frequencies_hz) const;

  double esel_db;     ///< The loss from the exchange to the cabinet. At 0 there is no back-off.
  double mus_dbm_hz;  ///< An exchange line is not protected where it arrives under this.
  double from_hz;
  double to_hz;
  Breakpoints exchange_mask_dbm_hz;
  std::vector<double> cable;  ///< A, B and C: the loss is (A + B sqrt(f) + C f) times `esel_db`, with f in MHz.
};

}  // namespace tonewise::plant
