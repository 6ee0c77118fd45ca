#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "device/together/together.hpp"
#include "support/duration.hpp"

namespace tonewise::device {

/// Stands between solves on several threads and their caller, whose hooks may be used only on its own thread.
class Supervisor {
 public:
  Supervisor(Context const& context, int count, SolveBody const& body)
      : context_(context), body_(body), unfinished_(count) {}

  /// Runs one body on this thread, and keeps what it throws.
  void run(int index, std::shared_ptr<Queue> const& queue) {
    try {
      Context own;
      own.queue = queue;
      own.cancelled = [this] {
        watch();
        return cancelled_.load();
      };
      body_(index, own);
    } catch (...) {
      keep(std::current_exception());
    }
    std::lock_guard const lock(mutex_);
    if (--unfinished_ == 0) finished_.notify_all();
  }

  /// On the caller's thread, reports progress and passes a cancellation on. On any other it does nothing.
  void watch() {
    if (std::this_thread::get_id() != caller_ || cancelled_) return;
    try {
      Progress progress;
      progress.elapsed_s = clock_.elapsed_s();
      context_.report(progress);
      cancelled_ = context_.cancelled && context_.cancelled();
    } catch (...) {
      abandon(std::current_exception());
    }
  }

  /// Sleeps until every body has ended, so that no thread spins while a slow one finishes.
  void watch_to_the_end() {
    while (!ends_soon()) watch();
  }

  /// Cancels every solve, because of a failure that is none of theirs.
  void abandon(std::exception_ptr const& failure) {
    keep(failure);
    cancelled_ = true;
  }

  void throw_first_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  bool ends_soon() {
    constexpr std::chrono::milliseconds watch_interval{10};
    std::unique_lock lock(mutex_);
    return finished_.wait_for(lock, watch_interval, [&] { return unfinished_ == 0; });
  }

  void keep(std::exception_ptr const& failure) {
    std::lock_guard const lock(mutex_);
    if (!failure_) failure_ = failure;
  }

  Context const& context_;
  SolveBody const& body_;
  std::thread::id caller_ = std::this_thread::get_id();
  Stopwatch clock_;
  std::atomic<bool> cancelled_{false};
  std::mutex mutex_;
  std::condition_variable finished_;
  int unfinished_;
  std::exception_ptr failure_;
};

}  // namespace tonewise::device
