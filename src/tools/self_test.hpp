#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "device/context.hpp"

namespace tonewise::tools {

/// How one kind of kernel compared with the plain reference.
struct SelfCheck {
  std::string name;
  int comparisons = 0;
  int failures = 0;
  std::string first_failure{};
};

struct SelfTestResult {
  bool passed() const {
    return std::all_of(checks.begin(), checks.end(), [](SelfCheck const& check) { return check.failures == 0; });
  }

  std::vector<SelfCheck> checks;
  bool interrupted = false;
};

/// Runs every search on seeded random tones, at each width for which it is compiled, and holds its maxima and bounds to
/// those of certificate/reference. A device or compiler that would give a false certificate fails it.
SelfTestResult self_test(device::Context const& context);

}  // namespace tonewise::tools
