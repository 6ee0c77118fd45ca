#include <numeric>
#include <set>

#include "balance/plan.hpp"
#include "fixtures/device.hpp"
#include "fixtures/random_problem.hpp"
#include "fixtures/reference.hpp"
#include "tone/exhaustive/sweep.hpp"

namespace tonewise::test {

using Batches = OnDevice;
using device::Index;

constexpr int order = 4;
constexpr int lanes = device::pack_lanes<double>;

/// `entries` is (pack, row, column, lane), with P as the last column.
struct SolvePacks {
  device::Array<double> entries;

  KOKKOS_FUNCTION void operator()(Index pack) const {
    tone::RegisterSystem<double, order> system;
    auto const entry = [&](int i, int j, int lane) -> double& {
      return entries(((pack * order + i) * (order + 1) + j) * lanes + lane);
    };
    for (int cell = 0; cell < order * (order + 1); ++cell) {
      device::Pack<double> values;
      for (int lane = 0; lane < lanes; ++lane) values[lane] = entry(cell % order, cell / order, lane);
      system.set(cell % order, cell / order, device::Lanes<double>::load(values));
    }
    tone::lu_solve<double, true>(&system);
    for (int i = 0; i < order * lanes; ++i) {
      entry(i / lanes, order, i % lanes) = device::Lanes<double>::lane(system.get(i / lanes, order), i % lanes);
    }
  }
};

struct TakeLogarithms {
  device::Array<double> values;

  KOKKOS_FUNCTION void operator()(Index i) const { values(i) = device::logarithm(values(i)); }
};

template <class Kernel>
void run_on(std::vector<double>& values, Index items) {
  device::WorkspacePlan plan;
  auto const buffer = plan.declare<double>(values.size(), device::every_stage);
  device::Workspace const space(plan, *device::queue_of({}));
  device::upload(space[buffer], values);
  Kokkos::parallel_for("tonewise::test", device::EvenRange(0, items), Kernel{space[buffer]});
  device::download(values, space[buffer]);
}

TEST_F(Batches, EachLanePivotsByItsOwnPermutation) {
  // All 24 permutations, most of them not their own inverse. Off them the entries are too small to pivot on.
  constexpr int systems = 24;
  std::vector<double> entries(systems * order * (order + 1));
  auto const entry = [&](int s, int i, int j) -> double& {
    return entries[((s / lanes * order + i) * (order + 1) + j) * lanes + s % lanes];
  };
  std::vector<int> permutation{0, 1, 2, 3};
  for (int s = 0; s < systems; ++s, std::next_permutation(permutation.begin(), permutation.end())) {
    for (int cell = 0; cell < order * order; ++cell) {
      int const i = cell / order;
      int const j = cell % order;
      entry(s, i, j) = j == permutation[i] ? (i % 2 == 0 ? 2.0 + i : -3.0) : 1e-18 * (1 + cell);
      entry(s, i, order) += entry(s, i, j) * (j + 1);
    }
  }
  run_on<SolvePacks>(entries, systems / lanes);
  for (int i = 0; i < systems * order; ++i) EXPECT_NEAR(entry(i / order, i % order, order), i % order + 1, 1e-14) << i;
}

TEST_F(Batches, TheLogarithmMatchesTheLibrarysAndPoisonsBadInput) {
  Dice dice(1);
  std::vector<double> arguments{0, -1, 1e-310, HUGE_VAL, std::nan("")};
  for (int i = 0; i < 20000; ++i) arguments.push_back(i % 2 == 0 ? dice.decades(-300, 300) : dice.decades(-0.4, 0.4));
  std::vector<double> results = arguments;
  run_on<TakeLogarithms>(results, static_cast<Index>(results.size()));
  for (std::size_t i = 0; i < 5; ++i) EXPECT_EQ(results[i], HUGE_VAL);
  for (std::size_t i = 5; i < results.size(); ++i) {
    ASSERT_NEAR(results[i], std::log(arguments[i]), 1e-15 * std::abs(results[i])) << arguments[i];
  }
}

template <int Lines, class Layout>
void expect_reference_winners(double batch_mb) {
  Dice dice(7);
  Problem const problem = dice.problem(Kind::ordinary, 3, 5, 15);
  Prices const prices{{1, 2, 1.5}, {300, 900, 100}};
  tone::Model const model(problem);
  tone::Engine engine(model, {{tone::Kernels::exhaustive}, batch_mb}, device::Context{});
  engine.state().set_prices(prices);
  tone::ExhaustiveSweep<double, Lines, Layout> sweep(engine);
  sweep.run(keep_going);
  for (int k = 0; k < 5; ++k) EXPECT_NEAR(sweep.winners()[k].value, tone_maximum(problem, k, prices), 1e-9);
}

TEST_F(Batches, EveryLayoutAndBatchSizeFindsTheSameWinners) {
  for (double const batch_mb : {1e-6, 0.02, 0.0}) {
    expect_reference_winners<3, Kokkos::LayoutLeft>(batch_mb);
    expect_reference_winners<3, Kokkos::LayoutRight>(batch_mb);
    expect_reference_winners<device::any_size, Kokkos::LayoutLeft>(batch_mb);
    expect_reference_winners<device::any_size, Kokkos::LayoutRight>(batch_mb);
  }
}

/// What Kokkos Tools saw.
struct Seen {
  static inline std::vector<std::uint64_t> allocations;
  static inline std::set<std::string> kernels;
};

TEST_F(Batches, ASolveAllocatesOnceWhatWasPredictedAndLabelsEveryKernel) {
  Dice dice(3);
  Problem const problem = dice.problem(Kind::ordinary, 4, 30, 7);
  for (Search const search : {Search::bounded, Search::exhaustive}) {
    Options options;
    options.search = search;
    options.tolerance = 0;
    solve(problem, options);  // Kokkos grows its own scratch on a process's first reduction.
    Seen::allocations.clear();
    namespace tools = Kokkos::Tools::Experimental;
    tools::set_allocate_data_callback([](Kokkos_Profiling_SpaceHandle, char const*, void const*, std::uint64_t bytes) {
      Seen::allocations.push_back(bytes);
    });
    tools::set_begin_parallel_for_callback(
        [](char const* name, std::uint32_t, std::uint64_t*) { Seen::kernels.insert(name); });
    std::size_t before_prices = 0;
    options.on_progress = [&](Progress const& /*unused*/) {
      before_prices = before_prices > 0 ? before_prices : Seen::allocations.size();
    };
    solve(problem, options);
    tools::set_allocate_data_callback(nullptr);
    tools::set_begin_parallel_for_callback(nullptr);
    EXPECT_EQ(before_prices, 1U);
    EXPECT_EQ(Seen::allocations, std::vector<std::uint64_t>{tone::Engine::device_bytes(
                                     30, problem.lines, balance::make_plan(problem, options, {}).engine)});
  }
  EXPECT_EQ(Seen::kernels.count("tonewise::exhaustive::solve") + Seen::kernels.count("tonewise::bounded::search"), 2U);
  for (auto const& name : Seen::kernels)
    EXPECT_TRUE(name.rfind("tonewise::", 0) == 0 || name.rfind("Kokkos::", 0) == 0) << name;
}

}  // namespace tonewise::test
