// The kernels that take a list of loadings and treat each on its own.

#include <algorithm>

#include "tone/local_search.hpp"

namespace tonewise::tone {
namespace {

enum class Job { least_powers, improve, bit_gains };

struct ListTask {
  Job job;
  Effort effort = Effort::descend;
  double headroom = 0;
};

template <int Width>
struct ListKernel {
  DeviceModel model;
  ListTask task;
  int count;
  int slots;
  int scratch_rows;
  exec::Array<int> tones;
  exec::Array<Bits> bits;
  exec::Array<double> numbers;
  exec::Array<std::uint8_t> feasible;
  exec::Array<double> scratch;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    exec::Scratch own(scratch, slot, scratch_rows, model.width);
    LocalSearch<Width> search({model.width}, model.lines, own);
    for (Index item = slot * count / slots; item < (slot + 1) * count / slots; ++item) {
      Index const first = item * model.lines;
      ToneData const tone = model[tones(item)];
      bool const solved = task.job == Job::improve ? search.run(tone, task.effort, &bits(first))
                                                   : search.at.load(tone, &bits(first), task.headroom);
      feasible(item) = solved ? 1 : 0;
      if (task.job == Job::bit_gains) {
        search.rate_single_bits();
        for (int n = 0; n < model.lines; ++n) {
          numbers(2 * (first + n)) = solved ? search.gain_down[n] : -exec::infinity;
          numbers(2 * (first + n) + 1) = solved ? search.gain_up[n] : -exec::infinity;
        }
      } else {
        for (int n = 0; n < model.lines; ++n) numbers(first + n) = solved ? search.at.power(n) : 0;
      }
    }
  }
};

char const* label(Job job) {
  if (job == Job::improve) return "tonewise::local::improve";
  return job == Job::bit_gains ? "tonewise::local::bit_gains" : "tonewise::local::least_powers";
}

/// Launches the list in pieces that fit the buffers, calling `collect(first, count)` after each.
template <class Collect>
void run_list(Engine::State const& state, ListTask const& task, Loadings const& loadings, Collect const& collect) {
  ListBuffers const& list = state.buffers.list;
  exec::Workspace const& space = state.workspace;
  for (int first = 0; first < loadings.size(); first += list.capacity) {
    int const count = std::min(list.capacity, loadings.size() - first);
    int const slots = std::min(list.slots, count);
    exec::upload(space[list.tone], &loadings.tone[first], count);
    exec::upload(space[list.bits], loadings.bits_of(first), static_cast<std::size_t>(count) * loadings.lines);
    exec::dispatch_width(state.device.width, [&](auto width) {
      Kokkos::parallel_for(label(task.job), exec::uneven_range(slots),
                           ListKernel<decltype(width)::value>{state.device, task, count, slots, list.scratch_rows,
                                                              space[list.tone], space[list.bits], space[list.numbers],
                                                              space[list.feasible], space[list.scratch]});
    });
    collect(static_cast<std::size_t>(first), static_cast<std::size_t>(count));
  }
}

void solve_list(Engine::State const& state, ListTask const& task, Loadings& loadings) {
  ListBuffers const& list = state.buffers.list;
  loadings.power_w.resize(loadings.bits.size());
  loadings.feasible.resize(loadings.tone.size());
  std::size_t const lines = loadings.lines;
  run_list(state, task, loadings, [&](std::size_t first, std::size_t count) {
    exec::download(&loadings.bits[first * lines], state.workspace[list.bits], count * lines);
    exec::download(&loadings.power_w[first * lines], state.workspace[list.numbers], count * lines);
    exec::download(&loadings.feasible[first], state.workspace[list.feasible], count);
  });
}

}  // namespace

void Engine::least_powers(Loadings& loadings, double headroom) {
  solve_list(*state_, {Job::least_powers, Effort::descend, headroom}, loadings);
}

void Engine::improve(Prices const& prices, Effort effort, Loadings& loadings) {
  state_->set_prices(prices);
  solve_list(*state_, {Job::improve, effort}, loadings);
}

std::vector<double> Engine::bit_gains(Prices const& prices, Loadings const& loadings) {
  state_->set_prices(prices);
  std::vector<double> gains(2 * loadings.bits.size());
  std::size_t const each = std::size_t{2} * loadings.lines;
  run_list(*state_, {Job::bit_gains}, loadings, [&](std::size_t first, std::size_t count) {
    exec::download(&gains[first * each], state_->workspace[state_->buffers.list.numbers], count * each);
  });
  return gains;
}

}  // namespace tonewise::tone
