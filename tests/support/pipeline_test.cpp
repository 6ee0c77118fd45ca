#include "support/pipeline.hpp"

#include <gtest/gtest.h>

#include <future>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace tonewise::test {
namespace {

/// Passes each item's number through its slot, with no lock of its own. `stage` fails on `bad_item`.
struct Relay {
  void run(std::size_t depth, int stage = -1, std::int64_t bad_item = -1, bool throws = true) {
    std::vector<std::int64_t> ring(depth);
    auto const goes_on = [&](int here, std::int64_t item) {
      if (here == stage && item == bad_item && throws) throw std::runtime_error("stage failed");
      return here != stage || item != bad_item;
    };
    auto const caller = std::this_thread::get_id();
    Pipeline::run(
        500, depth,
        [&](std::int64_t item, std::size_t slot) {
          ring.at(slot) = -item;
          return goes_on(0, item);
        },
        [&](std::int64_t item, std::size_t slot) {
          ring[slot] *= std::this_thread::get_id() == caller ? -1 : 0;
          return goes_on(1, item);
        },
        [&](std::int64_t item, std::size_t slot) { return goes_on(2, item) && stored.emplace_back(ring[slot]) >= 0; });
  }

  void expect_first(std::size_t count) const {
    std::vector<std::int64_t> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(stored, expected);
  }

  std::vector<std::int64_t> stored;
};

TEST(Pipeline, ItemsArriveInOrderAtEveryDepth) {
  for (std::size_t const depth : {1, 2, 3, 7, 1000}) {
    Relay relay;
    relay.run(depth);
    relay.expect_first(500);
  }
}

TEST(Pipeline, AFailureInAnyStageReachesTheCallerAndEarlierItemsFinish) {
  for (int trial = 0; trial < 90; ++trial) {
    Relay failing;
    EXPECT_THROW(failing.run(1 + trial % 5, trial % 3, trial / 3), std::runtime_error);
    failing.expect_first(trial / 3);
    Relay stopping;
    stopping.run(1 + trial % 5, trial % 3, trial / 3, false);
    stopping.expect_first(trial / 3);
  }
}

TEST(Pipeline, TheThreeStagesRunAtOnce) {
  // Storing item 0 waits for the computing of item 1, which waits for the loading of item 2.
  std::promise<void> loading;
  std::promise<void> computing;
  auto const arrives = [](std::promise<void>& signal) {
    return signal.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready;
  };
  int stored = 0;
  Pipeline::run(
      3, 3,
      [&](std::int64_t item, std::size_t /*slot*/) {
        if (item == 2) loading.set_value();
        return true;
      },
      [&](std::int64_t item, std::size_t /*slot*/) {
        if (item == 1 && arrives(loading)) computing.set_value();
        return true;
      },
      [&](std::int64_t item, std::size_t /*slot*/) { return (item > 0 || arrives(computing)) && ++stored > 0; });
  EXPECT_EQ(stored, 3);
}

}  // namespace
}  // namespace tonewise::test
