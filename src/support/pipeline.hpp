#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace tonewise {

/// Takes items through three stages that run at once, each in order, over a ring of `depth` slots that the caller
/// owns. The middle stage runs on the calling thread, since Kokkos serves no other.
class Pipeline {
 public:
  /// Works on an item in a slot. False stops the run before this item; earlier ones still finish.
  using Stage = std::function<bool(std::int64_t item, std::size_t slot)>;

  /// An exception from a stage stops the run likewise, and is thrown once the threads have been joined.
  static void run(std::int64_t count, std::size_t depth, Stage const& load, Stage const& compute, Stage const& store) {
    Pipeline pipeline(count, depth);
    std::thread loader;
    std::thread storer;
    try {
      loader = std::thread([&] { pipeline.work(0, load); });
      storer = std::thread([&] { pipeline.work(2, store); });
    } catch (...) {
      pipeline.stop_at(0, std::current_exception());
    }
    pipeline.work(1, compute);
    for (std::thread* const thread : {&loader, &storer}) {
      if (thread->joinable()) thread->join();
    }
    if (pipeline.failure_) std::rethrow_exception(pipeline.failure_);
  }

 private:
  Pipeline(std::int64_t count, std::size_t depth) : end_(count), depth_(static_cast<std::int64_t>(depth)) {}

  void stop_at(std::int64_t item, std::exception_ptr const& failure) {
    std::lock_guard const lock(mutex_);
    end_ = item < end_ ? item : end_;
    if (!failure_) failure_ = failure;
    changed_.notify_all();
  }

  bool wait_for_turn(std::size_t stage, std::int64_t item) {
    std::unique_lock lock(mutex_);
    finished_[stage] = item;
    changed_.notify_all();
    changed_.wait(lock,
                  [&] { return item >= end_ || item < (stage == 0 ? finished_[2] + depth_ : finished_[stage - 1]); });
    return item < end_;
  }

  void work(std::size_t stage, Stage const& body) {
    for (std::int64_t item = 0; wait_for_turn(stage, item); ++item) {
      try {
        if (!body(item, static_cast<std::size_t>(item % depth_))) return stop_at(item, nullptr);
      } catch (...) {
        return stop_at(item, std::current_exception());
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<std::int64_t, 3> finished_{};  ///< Items, by each stage.
  std::int64_t end_;
  std::int64_t depth_;
  std::exception_ptr failure_;
};

}  // namespace tonewise
