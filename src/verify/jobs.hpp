#pragma once

// The only threads in the verifier. Each job is sequential, and writes nothing that another reads.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <vector>

namespace tonewise::verify {

struct Effort {
  int threads = 1;
  /// It is called now and then on the caller's thread, with the stage and the share of it that is done. If it returns
  /// false, what is left stays unchecked.
  std::function<bool(char const*, double)> proceed = [](char const* /*stage*/, double /*done*/) { return true; };
};

/// Calls job(index, stop) for each index under `count`, in order. Once a job returns false, no more are begun. A job
/// must end soon after `stop` is set. Returns false if the effort's `proceed` did.
template <class Job>
bool run_jobs(int count, char const* stage, Effort const& effort, Job const& job) {
  constexpr std::chrono::milliseconds look_interval{20};
  if (count == 0) return true;
  std::atomic<bool> stop{!effort.proceed(stage, 0)};
  std::atomic<bool> failed{false};
  std::atomic<int> next{0};
  auto const work = [&] {
    for (int index = 0; !stop && !failed && (index = next++) < count;) {
      if (!job(index, stop)) failed = true;
    }
  };
  std::vector<std::future<void>> workers(std::min(effort.threads, count));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  for (auto& worker : workers) {
    while (worker.wait_for(look_interval) != std::future_status::ready) {
      if (!effort.proceed(stage, std::min(static_cast<double>(next) / count, 1.0))) stop = true;
    }
    worker.get();
  }
  return !stop;
}

}  // namespace tonewise::verify
