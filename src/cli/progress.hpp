#pragma once

#include <chrono>
#include <string>

#include "tonewise/options.hpp"

namespace tonewise::cli {

/// From now on the first Ctrl-C only sets a flag, so that the best answer so far can be written. A later one kills.
void catch_interrupts();
bool interrupt_requested();

/// Shows a long run's progress on stderr: a bar on a terminal, and else a line now and then.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(bool quiet);
  ~ProgressDisplay() { clear(); }
  ProgressDisplay(ProgressDisplay const&) = delete;
  ProgressDisplay& operator=(ProgressDisplay const&) = delete;

  /// The options, reporting here under `label` and obeying Ctrl-C.
  Options attach(Options options, std::string label = "");
  bool due() const { return !quiet_ && elapsed_s() >= next_s_; }
  void show(double done, std::string const& text);
  void clear();
  double elapsed_s() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  bool quiet_;
  bool terminal_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double next_s_;
};

}  // namespace tonewise::cli
