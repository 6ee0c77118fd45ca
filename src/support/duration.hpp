#pragma once

#include <chrono>
#include <string>

namespace tonewise {

/// Counts the time since it was made.
class Stopwatch {
 public:
  double elapsed_s() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

/// Words a duration as "3 ms", "40 minutes" or "2e+09 years".
std::string describe_duration(double seconds);

}  // namespace tonewise
