#include "support/pipeline.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace tonewise::test {
namespace {

struct Parcel {
  std::int64_t number;
  bool small = false;
};

using ParcelLine = Pipeline<Parcel>;

std::vector<std::int64_t> first_numbers(std::size_t count) {
  std::vector<std::int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

bool arrives(std::promise<void>& signal) {
  return signal.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready;
}

/// Passes 500 numbers through, and keeps those that come out. `stage` fails on `bad_item`.
void relay(int slots, std::vector<std::int64_t>& stored, int stage = -1, std::int64_t bad_item = -1) {
  auto const checked = [&](int here, Parcel parcel) {
    if (here == stage && parcel.number == bad_item) throw std::runtime_error("stage failed");
    return parcel;
  };
  ParcelLine::run(500, {slots},
                  {[&](std::int64_t number) { return checked(0, {number}); },
                   [&, caller = std::this_thread::get_id()](ParcelLine& line) {
                     EXPECT_EQ(std::this_thread::get_id(), caller);
                     while (auto const parcel = line.take()) line.pass_on(checked(1, *parcel));
                   },
                   [&](Parcel parcel) { stored.push_back(checked(2, parcel).number); }});
}

TEST(Pipeline, ItemsArriveInOrderAtEveryDepth) {
  for (int const slots : {1, 2, 3, 7, 1000}) {
    std::vector<std::int64_t> stored;
    relay(slots, stored);
    EXPECT_EQ(stored, first_numbers(500));
  }
}

TEST(Pipeline, AFailureInAnyStageReachesTheCallerAndEarlierItemsFinish) {
  for (int trial = 0; trial < 90; ++trial) {
    std::vector<std::int64_t> stored;
    EXPECT_THROW(relay(1 + trial % 5, stored, trial % 3, trial / 3), std::runtime_error);
    EXPECT_EQ(stored, first_numbers(trial / 3));
  }
}

TEST(Pipeline, AfterAStopOnlyWhatWasTakenIsStored) {
  std::vector<std::int64_t> stored;
  ParcelLine::run(500, {8},
                  {[](std::int64_t number) { return Parcel{number}; },
                   [](ParcelLine& line) {
                     while (auto const parcel = line.take()) {
                       if (parcel->number == 20) line.stop();
                       line.pass_on(*parcel);
                     }
                   },
                   [&](Parcel parcel) { stored.push_back(parcel.number); }});
  EXPECT_EQ(stored, first_numbers(21));
}

TEST(Pipeline, TheThreeStagesRunAtOnce) {
  // Storing item 0 waits for the computing of item 1, which waits for the loading of item 2.
  std::promise<void> loading;
  std::promise<void> computing;
  ParcelLine::run(3, {3},
                  {[&](std::int64_t number) {
                     if (number == 2) loading.set_value();
                     return Parcel{number};
                   },
                   [&](ParcelLine& line) {
                     while (auto const parcel = line.take()) {
                       if (parcel->number == 1 && arrives(loading)) computing.set_value();
                       line.pass_on(*parcel);
                     }
                   },
                   [&](Parcel parcel) { EXPECT_TRUE(parcel.number > 0 || arrives(computing)); }});
}

TEST(Pipeline, SmallItemsShareSlotsAndPassASlowOne) {
  // Every hundredth item is large. Item 0 is held until the 98 small ones behind it have been stored.
  constexpr Ring ring{2, 4};
  auto const size_of = [&](Parcel parcel) { return parcel.small ? 1 : ring.small_items_per_slot; };
  std::atomic<int> held{0};
  std::promise<void> overtaken;
  std::vector<std::int64_t> stored;
  auto const take_small_ones = [&](ParcelLine* line) {
    while (auto const parcel = line->take_if_small()) {
      EXPECT_TRUE(parcel->small && (parcel->number > 0 || arrives(overtaken)));
      line->pass_on(*parcel);
    }
  };
  ParcelLine::Stages stages;
  stages.load = [&](std::int64_t number) {
    Parcel const parcel{number, number % 100 != 99};
    EXPECT_LE(held.fetch_add(size_of(parcel)), (ring.slots - 1) * ring.small_items_per_slot);
    return parcel;
  };
  stages.compute = [&](ParcelLine& line) {
    while (line.next_is_small()) {
      std::vector<std::thread> takers(3);
      for (std::thread& taker : takers) taker = std::thread(take_small_ones, &line);
      for (std::thread& taker : takers) taker.join();
      if (auto const large = line.take()) line.pass_on(*large);
    }
  };
  stages.store = [&](Parcel parcel) {
    held -= size_of(parcel);
    stored.push_back(parcel.number);
    if (stored.size() == 98) overtaken.set_value();
  };
  ParcelLine::run(450, ring, stages);
  std::sort(stored.begin(), stored.end());
  EXPECT_EQ(stored, first_numbers(450));
}

}  // namespace
}  // namespace tonewise::test
