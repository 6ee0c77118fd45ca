#include "plant/binder.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "plant/spectrum.hpp"

namespace tonewise::test {
namespace {

plant::Cable cable_named(std::string_view name) {
  auto const& all = plant::named_cables();
  return std::find_if(all.begin(), all.end(), [&](auto const& entry) { return entry.name == name; })->cable;
}

double loss_db(plant::Cable const& cable, plant::Path const& path, double hz) {
  return -plant::db_of_ratio(plant::Propagation({cable}, hz).gain(path));
}

TEST(Plant, LossesMatchIndependentlyComputedFigures) {
  struct Figure {
    char const* cable;
    double length_m, mhz, db;
  };
  for (auto const& [cable, length_m, mhz, db] : std::vector<Figure>{{"awg24", 1000, 0.3, 11.06},
                                                                    {"awg24", 1000, 1, 20.38},
                                                                    {"awg24", 1000, 12, 74.05},
                                                                    {"awg26", 1000, 0.3, 14.46},
                                                                    {"awg26", 1000, 1, 25.41},
                                                                    {"awg26", 1000, 12, 93.73},
                                                                    {"b05a", 100, 106, 27.60},
                                                                    {"cat5", 100, 106, 18.79},
                                                                    {"t05u", 100, 106, 18.41},
                                                                    {"t05b", 100, 106, 15.42},
                                                                    {"t05h", 100, 106, 26.50}}) {
    EXPECT_NEAR(loss_db(cable_named(cable), {{0, length_m}}, mhz * 1e6), db, 0.02) << cable << " at " << mhz;
  }
}

TEST(Plant, ATapNotchesAtOddMultiplesOfAQuarterWave) {
  // Lossless, 100 ohms and 2e8 m/s. Between matched ends a tap passes 4 / (4 + tan^2(2 pi f d / v)).
  plant::Cable const cable = plant::constant_cable(0, 0.5e-3, 50e-9, 0);
  plant::Path const path{{0, 200}, {0, 50, /*tap=*/true}, {0, 130}};
  for (int multiple = 1; multiple <= 6; ++multiple) {
    double const loss = loss_db(cable, path, multiple * 2e8 / (4 * 50));
    EXPECT_TRUE(multiple % 2 == 1 ? loss > 100 : std::abs(loss) < 1e-9) << multiple << ": " << loss;
  }
  EXPECT_NEAR(loss_db(cable, path, 0.5e6), plant::db_of_ratio(5.0 / 4), 1e-9);
}

TEST(Plant, AVeryLongLoopIsDeadAndNotNaN) {
  EXPECT_EQ(plant::Propagation({cable_named("awg26")}, 2e8).gain({{0, 1e9}, {0, 1e9, /*tap=*/true}}), 0);
}

TEST(Plant, CrosstalkRunsAlongTheTransmittersCableAndThenTheReceivers) {
  plant::Binder binder{{cable_named("awg24"), cable_named("awg26")},
                       {{0, 5000, {{0, 5000}}}, {4000, 7000, {{1, 3000}}}, {7000, 8000, {{0, 1000}}}}};
  plant::Propagation const at(binder.cables, 5e5);
  double const coupling = std::pow(10, -4.5) * 0.25;  // One shared kilometre at half a megahertz.
  std::vector<double> gains = binder_gains(binder, {5e5});
  EXPECT_DOUBLE_EQ(gains[4], at.gain({{1, 3000}}));
  EXPECT_DOUBLE_EQ(gains[1], coupling * at.gain({{0, 1000}}));
  EXPECT_DOUBLE_EQ(gains[3], coupling * at.gain({{0, 4000}, {1, 3000}}));
  EXPECT_EQ(gains[2] + gains[5] + gains[6] + gains[7], 0);
  binder.direction = plant::Direction::up;
  gains = binder_gains(binder, {5e5});
  EXPECT_DOUBLE_EQ(gains[1], coupling * at.gain({{0, 5000}, {1, 2000}}));
  EXPECT_DOUBLE_EQ(gains[3], coupling * at.gain({{1, 1000}}));
}

TEST(Plant, BreakpointsInterpolateInDecibels) {
  plant::Breakpoints mask{{{1e6, -40}, {4e6, -60}, {4e6, -70}, {5e6, -70}}};
  EXPECT_EQ((std::vector{mask.at(0), mask.at(2.5e6), mask.at(4e6), mask.at(4.1e6), mask.at(9e6)}),
            (std::vector<double>{-40, -50, -60, -70, -70}));
  mask.log_frequency = true;
  EXPECT_DOUBLE_EQ(mask.at(2e6), -50);
}

}  // namespace
}  // namespace tonewise::test
