#include "device/together/dispatcher.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "device/together/solver_queue.hpp"

namespace tonewise::device {
namespace {

/// A launch goes with fewer than half of the solves if no copy is asked for in this time, for then the rest are in long
/// steps on the host. It is a guess, at some ten times the cost of a launch.
constexpr std::chrono::microseconds most_silence{200};

/// Whatever happens, the caller has its thread back after about this long and one set of launches.
constexpr std::chrono::milliseconds most_gathering{5};

}  // namespace

class Dispatcher::Client : public SolverQueue {
 public:
  explicit Client(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  void copy(void* to, void const* from, std::size_t bytes, Direction direction) override {
    dispatcher_.ask_for_errand(
        std::packaged_task<void()>([&] { dispatcher_.copies_.copy(to, from, bytes, direction); }));
  }

  void launch(Launch const& call) override { dispatcher_.ask_for_launch(call); }

 private:
  void replace(std::shared_ptr<unsigned char>& memory, std::size_t bytes) override {
    dispatcher_.ask_for_errand(std::packaged_task<void()>([&] {
      memory.reset();
      memory = dispatcher_.launches_.allocate(bytes);
    }));
  }

  void solve_begins() override { dispatcher_.count_solves(1); }
  void solve_ends() override { dispatcher_.count_solves(-1); }

  Dispatcher& dispatcher_;
};

std::shared_ptr<Queue> Dispatcher::make_queue() { return std::make_shared<Client>(*this); }

void Dispatcher::ask_for_errand(std::packaged_task<void()> errand) {
  std::future<void> done = errand.get_future();
  {
    std::lock_guard const lock(mutex_);
    errands_.push_back(std::move(errand));
  }
  changed_.notify_one();
  done.get();
}

void Dispatcher::ask_for_launch(Launch const& launch) {
  Call call{launch, {}};
  std::future<void> done = call.done.get_future();
  {
    std::lock_guard const lock(mutex_);
    waiting_.push_back(std::move(call));
  }
  changed_.notify_one();
  done.get();
}

void Dispatcher::count_solves(int change) {
  std::lock_guard const lock(mutex_);
  solves_ += change;
  changed_.notify_one();
}

void Dispatcher::leave() {
  std::lock_guard const lock(mutex_);
  --solvers_;
  changed_.notify_one();
}

bool Dispatcher::serve() {
  run_errands_until_launch();
  finish_launches();
  start_launches();
  std::lock_guard const lock(mutex_);
  return solvers_ > 0;
}

std::size_t Dispatcher::half_of_solves() const { return std::max((solves_ + 1) / 2, 1); }

bool Dispatcher::is_time_to_launch() const {
  std::size_t const asleep = waiting_.size() + running_.size();
  return waiting_.size() >= half_of_solves() || (asleep > 0 && asleep >= static_cast<std::size_t>(solves_));
}

void Dispatcher::run_errands_until_launch() {
  auto const deadline = std::chrono::steady_clock::now() + most_gathering;
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, deadline,
                      [&] { return !errands_.empty() || !waiting_.empty() || !running_.empty() || solvers_ == 0; });
  while (changed_.wait_for(lock, most_silence, [&] { return !errands_.empty() || is_time_to_launch(); })) {
    std::vector<std::packaged_task<void()>> errands = std::exchange(errands_, {});
    lock.unlock();
    for (auto& errand : errands) errand();
    lock.lock();
    if (is_time_to_launch() || std::chrono::steady_clock::now() >= deadline) return;
  }
}

void Dispatcher::finish_launches() {
  if (running_.empty()) return;
  try {
    launches_.finish();
  } catch (...) {
    launch_failure_ = std::current_exception();
  }
  // A GPU does not tell whose part of a launch has failed, so all that shared it fail.
  for (Call& call : running_) {
    if (launch_failure_) {
      call.done.set_exception(launch_failure_);
    } else {
      call.done.set_value();
    }
  }
  running_.clear();
  launch_failure_ = nullptr;
}

void Dispatcher::start_launches() {
  try {
    std::vector<Launch> launches;
    std::unique_lock lock(mutex_);
    for (; !waiting_.empty() && running_.size() < half_of_solves(); waiting_.pop_front()) {
      launches.push_back(waiting_.front().launch);
      running_.push_back(std::move(waiting_.front()));
    }
    lock.unlock();
    merger_.start(launches);
  } catch (...) {
    // Some launches may have started, so the solves must keep their memory until after the fence.
    launch_failure_ = std::current_exception();
  }
}

}  // namespace tonewise::device
