#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

namespace tonewise {

/// The memory of a pipeline. A large item takes a slot, and so does any item while it is being loaded.
struct Ring {
  int slots = 1;
  int small_items_per_slot = 1;
};

/// Takes items through three stages that run at once. One thread loads them in order, and another stores each as soon
/// as it is passed on. The middle stage runs on the calling thread, since Kokkos serves no other, but it may have other
/// threads take and pass on items too. An Item has a member `bool small`.
template <class Item>
class Pipeline {
 public:
  struct Stages {
    std::function<Item(std::int64_t number)> load;
    std::function<void(Pipeline&)> compute;  ///< It is called once, and the run stops when it returns.
    std::function<void(Item)> store;
  };

  /// An exception from a stage is thrown once the later stages have finished the items that got past it.
  static void run(std::int64_t count, Ring const& ring, Stages const& stages) {
    Pipeline pipeline(ring);
    std::thread loader;
    std::thread storer;
    pipeline.attempt([&] {
      loader = std::thread([&] {
        pipeline.attempt([&] { pipeline.load_all(count, stages); });
        pipeline.announce(pipeline.loading_ended_);
      });
      storer = std::thread([&] {
        pipeline.attempt([&] { pipeline.store_all(stages); });
        pipeline.stop();
      });
      stages.compute(pipeline);
    });
    pipeline.stop();
    pipeline.announce(pipeline.computing_ended_);
    for (std::thread* const thread : {&loader, &storer}) {
      if (thread->joinable()) thread->join();
    }
    if (pipeline.failure_) std::rethrow_exception(pipeline.failure_);
  }

  /// These three wait for the next item, or for the end.
  std::optional<Item> take() {
    std::unique_lock lock(mutex_);
    return has_next(lock) ? std::optional(pop(loaded_)) : std::nullopt;
  }

  std::optional<Item> take_if_small() {
    std::unique_lock lock(mutex_);
    return has_next(lock) && loaded_.front().small ? std::optional(pop(loaded_)) : std::nullopt;
  }

  bool next_is_small() {
    std::unique_lock lock(mutex_);
    return has_next(lock) && loaded_.front().small;
  }

  void pass_on(Item item) {
    std::lock_guard const lock(mutex_);
    computed_.push_back(std::move(item));
    for_storer_.notify_one();
  }

  /// No more items are loaded or given out. Those that are passed on are still stored.
  void stop() { announce(stopped_); }

 private:
  explicit Pipeline(Ring const& ring) : slot_(ring.small_items_per_slot), room_(ring.slots * slot_) {}

  static Item pop(std::deque<Item>& items) {
    Item item = std::move(items.front());
    items.pop_front();
    return item;
  }

  int size_of(Item const& item) const { return item.small ? 1 : slot_; }

  bool has_next(std::unique_lock<std::mutex>& lock) {
    for_takers_.wait(lock, [&] { return stopped_ || loading_ended_ || !loaded_.empty(); });
    return !stopped_ && !loaded_.empty();
  }

  void announce(bool& flag) {
    std::lock_guard const lock(mutex_);
    flag = true;
    for (auto* const sleepers : {&for_loader_, &for_takers_, &for_storer_}) sleepers->notify_all();
  }

  void attempt(std::function<void()> const& work) {
    try {
      work();
    } catch (...) {
      std::lock_guard const lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void load_all(std::int64_t count, Stages const& stages) {
    for (std::int64_t number = 0; number < count; ++number) {
      std::unique_lock lock(mutex_);
      for_loader_.wait(lock, [&] { return stopped_ || room_ >= slot_; });
      if (stopped_) return;
      lock.unlock();
      Item item = stages.load(number);
      lock.lock();
      room_ -= size_of(item);
      loaded_.push_back(std::move(item));
      // A large item ends the wait of every thread that wants a small one.
      if (loaded_.back().small) {
        for_takers_.notify_one();
      } else {
        for_takers_.notify_all();
      }
    }
  }

  void store_all(Stages const& stages) {
    for (std::unique_lock lock(mutex_);;) {
      for_storer_.wait(lock, [&] { return computing_ended_ || !computed_.empty(); });
      if (computed_.empty()) return;
      Item item = pop(computed_);
      int const size = size_of(item);
      lock.unlock();
      stages.store(std::move(item));
      lock.lock();
      room_ += size;
      for_loader_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable for_loader_, for_takers_, for_storer_;
  std::deque<Item> loaded_, computed_;
  int slot_;  ///< This and the room are counted in small items.
  int room_;
  bool stopped_ = false;
  bool loading_ended_ = false;
  bool computing_ended_ = false;
  std::exception_ptr failure_;
};

}  // namespace tonewise
