#pragma once

#include "cli/command.hpp"
#include "device/context.hpp"
#include "support/duration.hpp"

namespace tonewise::cli {

/// Whether this process has had a Ctrl-C since the first Monitor was made.
bool interrupt_requested();

/// Connects a tool's run to the user. Warnings and progress go to stderr, the latter as a bar on a terminal and else as
/// a line now and then. The first Ctrl-C cancels the run, so that the best answer so far can be written, and a later
/// one kills the process.
///
/// The bar is erased when the monitor dies, so a temporary one leaves the terminal clean for the report.
class Monitor {
 public:
  /// Ranks that work on one problem all have the same warnings, and only the leader's are printed.
  enum class Warnings { from_leader, from_every_rank };

  Monitor(Arguments const& arguments, device::Ranks const& ranks, Warnings warnings = Warnings::from_leader);
  ~Monitor() { erase_bar(); }
  Monitor(Monitor const&) = delete;
  Monitor& operator=(Monitor const&) = delete;

  device::Context const& context() const { return context_; }

 private:
  void show(Progress const& progress);
  void erase_bar();

  device::Context context_;
  Stopwatch clock_;
  bool terminal_;
  bool drawn_ = false;
  double next_s_;
};

}  // namespace tonewise::cli
