#pragma once

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "device/runtime.hpp"

namespace tonewise::python {

/// Kokkos serves only the thread that started it, so every call is handed to this one, in turn. HDF5 needs
/// that too. A job must not throw.
class OwnerThread {
 public:
  /// Once it is closed, a job is dropped.
  void submit(std::function<void()> job) {
    if (owner_process_ != 0 && owner_process_ != getpid()) {
      throw std::runtime_error(
          "tonewise was used before this process was forked, and cannot run in it: use multiprocessing's 'spawn' start "
          "method");
    }
    std::lock_guard const lock(mutex_);
    if (closed_) return;
    if (owner_process_ == 0) thread_ = std::thread([this] { serve(); });
    owner_process_ = getpid();
    jobs_.push_back(std::move(job));
    wake_.notify_one();
  }

  /// Running jobs should look at this, and end early.
  bool closed() const { return closed_; }

  /// Stops Kokkos and joins the thread.
  void close() {
    if (owner_process_ != getpid() || closed_) return;
    {
      std::lock_guard const lock(mutex_);
      closed_ = true;
    }
    wake_.notify_one();
    thread_.join();
  }

 private:
  void serve() {
    for (std::unique_lock lock(mutex_);; lock.lock()) {
      wake_.wait(lock, [&] { return closed_ || !jobs_.empty(); });
      if (jobs_.empty()) return device::stop();
      std::function<void()> const job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> jobs_;
  std::atomic<bool> closed_{false};
  std::atomic<pid_t> owner_process_{0};
  std::thread thread_;
};

}  // namespace tonewise::python
