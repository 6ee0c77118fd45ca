#pragma once

#include <Eigen/Core>
#include <vector>

#include "tone/model.hpp"

namespace tonewise::balance {

/// The small changes that can be made to one tone's powers. A line's move is about what it gains in nats. While the
/// others move, a line that is near its ceiling holds its SNR, and any other holds its power. So each limit is one on
/// a single move.
class ToneMoves {
 public:
  ToneMoves(tone::Model const& model, int tone, double const* power_w);

  /// What each move does to each line, as (line, move).
  struct Slopes {
    Eigen::MatrixXd bits, watts;
  };

  Slopes slopes() const;

  /// Writes the powers after these moves, within the caps.
  void make(Eigen::VectorXd const& moves, double* power_w) const;

  Eigen::VectorXd least, most;  ///< Of each move.

 private:
  Eigen::MatrixXd held_powers(Eigen::VectorXd const& snr, Eigen::MatrixXd const& injected) const;

  Eigen::MatrixXd crosstalk_;
  Eigen::VectorXd noise_, cap_, power_, interference_, snr_;
  std::vector<int> held_;
};

}  // namespace tonewise::balance
