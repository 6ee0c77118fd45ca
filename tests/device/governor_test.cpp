#include "device/governor.hpp"

#include <gtest/gtest.h>

namespace tonewise::device {
namespace {

/// The time that 10,000 launches of 0.1 ms of work take, if each takes `threaded_s` when it may use the threads.
double time_launches(Governor& governor, double& now_s, double threaded_s) {
  constexpr double work_s = 1e-4;
  double const start_s = now_s;
  for (int launch = 0; launch < 10000; ++launch) {
    bool const threaded = governor.allows_threads(now_s);
    now_s += threaded ? threaded_s : work_s;
    if (threaded) governor.record(now_s, threaded_s, work_s);
  }
  return now_s - start_s;
}

TEST(Governor, KeepsThreadsThatPayAndRestsThemOnlyWhileTheyDoNot) {
  Governor governor;
  double now_s = 0;
  EXPECT_NEAR(time_launches(governor, now_s, 0.5e-4), 0.5, 1e-9);
  // Each launch now waits for a time slice. One thread would take 1 s, and the threads 40 s.
  EXPECT_LT(time_launches(governor, now_s, 4e-3), 1.1);
  time_launches(governor, now_s, 0.5e-4);
  EXPECT_NEAR(time_launches(governor, now_s, 0.5e-4), 0.5, 1e-9);
}

}  // namespace
}  // namespace tonewise::device
