#pragma once

#include <fcntl.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <array>
#include <system_error>
#include <tuple>

#include "device/context.hpp"
#include "owner_thread.hpp"

namespace tonewise::python {

inline OwnerThread& owner() {
  static auto* const thread = new OwnerThread;  // Never destroyed: a forked child has no thread to join.
  return *thread;
}

/// Work for the owner thread. Python waits for it on a pipe, and never inside C++: the interpreter ends a daemon thread
/// by unwinding it wherever that next asks for the GIL, which would abort the process there.
class Task {
 public:
  /// `work` runs without the GIL, and must own all that it uses. It returns the step that makes a Python object of its
  /// result.
  using Collect = std::function<pybind11::object()>;
  using Work = std::function<Collect(device::Context const&)>;
  using Step = std::tuple<std::string, double, double, std::optional<double>, std::optional<double>>;

  explicit Task(Work work) : shared_(std::make_shared<Shared>()) {
    owner().submit([shared = shared_, own = std::move(work)] { shared->run(own); });
  }

  /// It can be read once the work is done.
  int descriptor() const { return shared_->pipe[0]; }

  /// Returns whether the work had begun, and so is yet to end.
  bool cancel() { return shared_->state.exchange(State::cancelled) == State::running; }

  /// The progress and the warnings since the last call.
  std::pair<std::vector<Step>, std::vector<std::string>> take_news() {
    std::lock_guard const lock(shared_->mutex);
    return {std::exchange(shared_->steps, {}), std::exchange(shared_->warnings, {})};
  }

  /// Of work that is done. It throws what that threw.
  pybind11::object result() {
    std::unique_lock lock(shared_->mutex);
    if (shared_->failure) std::rethrow_exception(shared_->failure);
    Collect const collect = std::move(shared_->collect);
    lock.unlock();
    return collect();
  }

 private:
  enum class State { waiting, running, cancelled };

  /// Progress that nobody takes is kept up to this many steps.
  static constexpr std::size_t most_steps = 1000;

  struct Shared {
    Shared() {
      if (::pipe(pipe.data()) != 0) throw std::system_error(errno, std::generic_category(), "no pipe can be made");
      for (int const end : pipe) fcntl(end, F_SETFD, FD_CLOEXEC);
    }

    Shared(Shared const&) = delete;
    Shared& operator=(Shared const&) = delete;

    ~Shared() {
      for (int const end : pipe) close(end);
    }

    /// A step that changes only the clock and the share that is done takes the place of the last.
    void note(Progress const& now) {
      Step step{now.stage, now.elapsed_s, now.stage_done, now.objective, now.bound};
      auto const gist = [](Step const& own) { return std::tie(std::get<0>(own), std::get<3>(own), std::get<4>(own)); };
      std::lock_guard const lock(mutex);
      if (!steps.empty() && (gist(steps.back()) == gist(step) || steps.size() == most_steps)) steps.pop_back();
      steps.push_back(std::move(step));
    }

    void run(Work const& work) {
      State expected = State::waiting;
      if (!state.compare_exchange_strong(expected, State::running)) return;
      device::Context context;
      context.cancelled = [this] { return state == State::cancelled || owner().closed(); };
      context.on_progress = [this](Progress const& now) { note(now); };
      context.on_warning = [this](std::string const& warning) {
        std::lock_guard const lock(mutex);
        warnings.push_back(warning);
      };
      try {
        Collect found = work(context);
        std::lock_guard const lock(mutex);
        collect = std::move(found);
      } catch (...) {
        std::lock_guard const lock(mutex);
        failure = std::current_exception();
      }
      while (write(pipe[1], "", 1) < 0 && errno == EINTR) {
      }
    }

    std::array<int, 2> pipe{};
    std::atomic<State> state{State::waiting};
    std::mutex mutex;
    std::vector<Step> steps;
    std::vector<std::string> warnings;
    Collect collect;
    std::exception_ptr failure;
  };

  std::shared_ptr<Shared> shared_;
};

/// The last step of work whose result pybind11 can convert as it is.
template <class Value>
Task::Collect giving(Value value) {
  return [own = std::move(value)] { return pybind11::cast(own); };
}

}  // namespace tonewise::python
