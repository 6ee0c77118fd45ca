#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "device/ranks.hpp"
#include "field/box.hpp"

namespace tonewise::field {

enum class Method { multigrid, sor };

struct Settings {
  Method method = Method::multigrid;
  bool single_precision = false;
  /// On the relative residual. Without one it is 1e-10, or 1e-6 in single precision, or else what rounding allows.
  std::optional<double> tolerance{};
  std::optional<int> max_iterations{};
  std::optional<double> omega{};  ///< For SOR.
  /// Given the iterations and the residual so far. The solve stops unless it returns true, on all ranks alike.
  std::function<bool(int, double)> keep_going{};
};

struct Convergence {
  enum class Outcome { converged, at_rounding, out_of_iterations, not_finite, cancelled };

  Outcome outcome = Outcome::converged;
  int iterations = 0;
  double residual = 0;  ///< Relative to the load, and computed afresh from the answer.
  double tolerance = 0;
  double omega = 0;  ///< Of SOR.
};

/// Throws std::runtime_error, with the cause and what to change, unless the solve gave the answer that was asked for.
void require_converged(Convergence const& convergence, Settings const& settings);

/// A box's network on the device, ready for any number of loads.
class Solver {
 public:
  /// Every rank must make it, and call solve(), together.
  static std::unique_ptr<Solver> make(Box const& box, Settings const& settings, device::Ranks const& ranks);

  /// What make() would allocate on this rank's device, in bytes.
  static double device_bytes(Box const& box, Settings const& settings, device::Ranks const& ranks);

  virtual ~Solver() = default;

  /// `values` comes as the flux fed into each node of this rank's planes, and leaves as the nodes' potentials. Held
  /// nodes take no flux, and what they are left with means nothing.
  virtual Convergence solve(std::vector<double>& values) = 0;

  /// One more red-black sweep on the last load, for the benchmarks.
  virtual void sweep() = 0;

  /// So far: in copies between host and device, and in messages, waiting for other ranks included.
  virtual double transfer_s() const = 0;
};

}  // namespace tonewise::field
