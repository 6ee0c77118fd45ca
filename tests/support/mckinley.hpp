#pragma once

#include <cmath>

#include "plant/loop.hpp"
#include "plant/spectrum.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::test {

/// The two-line channel of A. McKinley's 2009 PhD thesis. It uses voltage transfer, a quarter of the insertion gain.
inline Problem mckinley_problem() {
  Problem problem;
  problem.tones = 224;
  problem.lines.assign(2, {"", plant::watts_of_dbm(20.4139), plant::ratio_of_db(12.95)});
  problem.noise_w.assign(448, plant::watts_of_dbm(-140) * 4312.5);
  for (int k = 0; k < problem.tones; ++k) {
    double const hz = (32.5 + k) * 4312.5;
    plant::Propagation const awg24({plant::named_cables().front().cable}, hz);
    auto const h = [&](double km) { return awg24.gain({{0, 1000 * km}}) / 4; };
    double const coupling = std::pow(10, -4.423) * std::pow(hz / 1e6, 2);
    problem.gains.insert(problem.gains.end(), {h(5), coupling * h(1), coupling * h(4) * h(1) * h(2), h(3)});
  }
  return problem;
}

}  // namespace tonewise::test
