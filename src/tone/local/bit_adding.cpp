// MIPB. Every bit needs a scan of all the tones for their cheapest next bit, and then an update of one tone. The whole
// loop is on the device, and the host only looks now and then at how far it has come.

#include <algorithm>

#include "tone/corner.hpp"

namespace tonewise::tone {
namespace {

/// A bit may take a line this far over its budget, so that one that needs exactly the budget is not left to rounding.
constexpr double budget_slack = 1e-12;

/// The exponent of a line's penalty is cut off at this, which keeps the costs finite.
constexpr double most_log_penalty = 300;

/// One team scans up to this many gains itself, and adds bit after bit in one launch. Larger scans are worth a launch
/// of their own, on the whole device.
constexpr double most_gains_for_one_team = 1 << 17;

/// The host looks at the run after scans of about this many gains, and at least this many bits.
constexpr double gains_per_look = device::gpu_shaped ? 2e8 : 2e7;
constexpr int least_bits_per_look = 16;

/// One tone's state. All of it is in that tone's scratch, where it lasts from launch to launch.
template <int Lanes>
struct ToneState {
  using Group = device::LineGroup<device::any_size, Lanes>;
  using Row = typename Group::Row;

  KOKKOS_FUNCTION ToneState(Group const& group, device::Scratch scratch)
      : corner(group, scratch), injected(scratch), work(scratch) {}

  KOKKOS_FUNCTION void find_next_bits() {
    corner.group.each_line([&](int n) {
      double const step = corner.snr[n] + 1;
      double const pivot = 1 - step * corner.self_coupling[n];
      bool const possible = injected[n] < device::infinity && pivot > 0 && corner.bits[n] < corner.top_bits[n];
      injected[n] = possible ? step * corner.interference[n] / pivot : device::infinity;
    });
  }

  Corner<Group> corner;
  Row injected;  ///< The watts that a line's next bit needs before the others answer; infinite once it is refused.
  Row work;
};

struct BitAdding {
  DeviceModel model;
  GroupScratch scratch;
  device::Array<double> budget, penalty;
  device::Array<double> used;    ///< Each line's watts so far, and then 1 if no bit is left to add.
  device::Array<double> offers;  ///< Minus the cost of each tone's cheapest next bit.
  device::Array<int> offered_line;
  device::Array<Bits> bits;

  template <int Lanes>
  KOKKOS_FUNCTION ToneState<Lanes> state(device::Team<Lanes> const& team, Index k) const {
    return {{team, model.lines, model.width}, {scratch.slots, k, scratch.rows, model.width}};
  }

  /// A bit's cost is the extra power of every line, each times its penalty.
  template <int Lanes>
  KOKKOS_FUNCTION void scan(device::Team<Lanes> const& team, Index k) const {
    ToneState<Lanes> tone = state(team, k);
    auto const& group = tone.corner.group;
    auto& cost = tone.work;
    group.each([&](int n) { cost[n] = penalty(n); });
    for (int j = 0; j < model.lines; ++j) {
      double const weight = penalty(j) * group.broadcast(tone.corner.snr, j);
      double const* const row = tone.corner.row(j);
      if (weight > 0) group.each([&](int n) { cost[n] += weight * row[n]; });
    }
    device::Largest const best = group.first_max(-device::infinity, [&](int n) { return -cost[n] * tone.injected[n]; });
    if (team.lane() != 0) return;
    offers(k) = best.value;
    offered_line(k) = best.index;
  }

  /// Adds the cheapest of the offers that fits. Returns false if none does.
  template <int Lanes>
  KOKKOS_FUNCTION bool add_bit(device::Team<Lanes> const& team) const {
    for (;;) {
      int const k = device::first_max(team, model.tones, -device::infinity, [&](int i) { return offers(i); }).index;
      if (k == device::Largest::none) return false;
      int const line = offered_line(k);
      ToneState<Lanes> tone = state(team, k);
      auto const& group = tone.corner.group;
      auto& extra = tone.work;
      double const injected = group.broadcast(tone.injected, line);
      group.load_column(tone.corner.row(0), line, extra);
      group.each_line([&](int n) { extra[n] = injected * ((n == line ? 1 : 0) + tone.corner.snr[n] * extra[n]); });
      bool const fits = !group.any([&](int n) {
        return !(tone.corner.power(n) + extra[n] <= tone.corner.cap[n] && used(n) + extra[n] <= budget(n));
      });
      if (fits) {
        take(tone, k, line);
        return true;
      }
      // A bit that does not fit now never will, so each is refused only once.
      group.on_line(line, [&](int n) { tone.injected[n] = device::infinity; });
      scan(team, k);
      team.barrier();
    }
  }

  /// The tone's `work` must hold each line's extra power.
  template <int Lanes>
  KOKKOS_FUNCTION void take(ToneState<Lanes>& tone, Index k, int line) const {
    auto const& group = tone.corner.group;
    double const spent = group.sum([&](int n) { return tone.work[n]; });
    group.each_line([&](int n) { used(n) += tone.work[n]; });
    double const mean = group.sum([&](int n) { return used(n) / model.lines; });
    tone.corner.move(line, static_cast<int>(group.broadcast(tone.corner.bits, line)) + 1);
    tone.find_next_bits();
    group.each_line([&](int n) {
      bits(k * model.lines + n) = static_cast<Bits>(tone.corner.bits[n]);
      penalty(n) = ::exp(device::lesser(device::greater((used(n) - mean) / spent, 0.0), most_log_penalty));
    });
  }
};

struct StartTones {
  static constexpr device::Shape shape{device::warp_lanes};

  BitAdding all;

  KOKKOS_FUNCTION void operator()(device::Team<shape.lanes> const& team, Index k) const {
    auto tone = all.state(team, k);
    tone.corner.reset(all.model[k]);
    tone.corner.group.each_line([&](int n) {
      tone.injected[n] = 0;
      all.bits(k * all.model.lines + n) = 0;
    });
    tone.find_next_bits();
  }
};

struct ScanTones {
  static constexpr device::Shape shape{device::warp_lanes};

  BitAdding all;

  KOKKOS_FUNCTION void operator()(device::Team<shape.lanes> const& team, Index k) const { all.scan(team, k); }
};

/// One team adds up to `count` bits, from offers that are up to date, and scans the tones again between them.
struct AddBits {
  static constexpr device::Shape shape{device::block_lanes};

  BitAdding all;
  int count;

  KOKKOS_FUNCTION void operator()(device::Team<shape.lanes> const& team, Index /*only*/) const {
    for (int added = 1; all.add_bit(team); ++added) {
      if (added == count) return;
      team.barrier();
      device::for_each(team, all.model.tones, [&](int k) { all.scan(device::Team<1>(), k); });
      team.barrier();
    }
    if (team.lane() == 0) all.used(all.model.lines) = 1;
  }
};

}  // namespace

Loadings add_balanced_bits(Engine& engine, Watch const& watch) {
  Model const& model = engine.model();
  Engine::State const& state = engine.state();
  device::Queue& queue = *state.queue;
  device::Workspace const& space = state.workspace;
  BitAddingBuffers const& buffers = state.buffers.bit_adding;
  if (buffers.scratch.count == 0) throw std::logic_error("this engine has no memory for adding bits");
  auto const region = queue.region("tonewise::mipb");
  BitAdding const all{state.model,
                      {space[buffers.scratch], buffers.scratch_rows},
                      space[buffers.budget],
                      space[buffers.penalty],
                      space[buffers.used],
                      space[buffers.offers],
                      space[buffers.offered_line],
                      space[buffers.bits]};
  std::vector<double> budget;
  for (Line const& line : model.problem.lines) budget.push_back(line.power_budget_w * (1 + budget_slack));
  std::vector<double> used(model.lines + 1);
  queue.upload(all.budget, budget);
  queue.upload(all.used, used);
  queue.upload(all.penalty, std::vector<double>(state.model.width, 1));
  queue.run("tonewise::mipb::start", model.tones, StartTones{all});

  auto const gains = static_cast<double>(state.model.crosstalk.size());
  int const bits_per_look = std::max(static_cast<int>(gains_per_look / gains), least_bits_per_look);
  int const bits_per_launch = gains <= most_gains_for_one_team ? bits_per_look : 1;
  do {
    for (int added = 0; added < bits_per_look; added += bits_per_launch) {
      queue.run("tonewise::mipb::scan", model.tones, ScanTones{all});
      queue.run("tonewise::mipb::add_bits", 1, AddBits{all, bits_per_launch});
    }
    queue.download(used, all.used);
  } while (used.back() == 0 && watch(used[0] / budget[0]));
  Loadings result = model.silence();
  queue.download(result.bits, all.bits);
  return result;
}

}  // namespace tonewise::tone
