#include "tone/buffers.hpp"

#include <algorithm>
#include <cmath>

#include "device/pack.hpp"
#include "device/row.hpp"
#include "device/runtime.hpp"

namespace tonewise::tone {
namespace {

constexpr device::Stages list_stage = 1U;
constexpr device::Stages bounded_stage = 2U;
constexpr device::Stages exhaustive_stage = 4U;
constexpr device::Stages bit_adding_stage = 8U;

constexpr std::size_t mib = std::size_t{1} << 20U;

/// How many work items of this size to keep in flight. Never a function of the thread count: in the bounded search
/// it decides which of two equally good loadings is met first.
int work_items(std::size_t bytes_each) {
  constexpr std::size_t memory = device::on_host ? 64 * mib : 2048 * mib;
  constexpr std::size_t most = device::on_host ? 256 : 32768;
  return static_cast<int>(std::clamp<std::size_t>(memory / bytes_each, 16, most));
}

}  // namespace

ModelBuffers::ModelBuffers(device::WorkspacePlan& plan, int tones, int lines) : width(device::row_width(lines)) {
  std::size_t const entries = static_cast<std::size_t>(tones) * width;
  crosstalk = plan.declare<double>(entries * lines, device::every_stage);
  for (auto* buffer : {&noise, &cap, &top_bits}) *buffer = plan.declare<double>(entries, device::every_stage);
  for (auto* buffer : {&per_bit, &per_watt}) *buffer = plan.declare<double>(width, device::every_stage);
}

ListBuffers::ListBuffers(device::WorkspacePlan& plan, int tones, int lines)
    : scratch_rows(2 * lines + spare_rows), capacity(std::clamp(4 * tones, 256, device::on_host ? 4096 : 65536)) {
  std::size_t const scratch_each = static_cast<std::size_t>(scratch_rows) * device::row_width(lines);
  slots = std::min(capacity, work_items(scratch_each * sizeof(double)));
  if (device::on_host) slots = std::min(slots, 8 * device::thread_count());
  std::size_t const entries = static_cast<std::size_t>(capacity) * lines;
  tone = plan.declare<int>(capacity, list_stage);
  bits = plan.declare<Bits>(entries, list_stage);
  numbers = plan.declare<double>(2 * entries, list_stage);
  feasible = plan.declare<std::uint8_t>(capacity, list_stage);
  scratch = plan.declare<double>(scratch_each * slots, list_stage);
}

BoundedBuffers::BoundedBuffers(device::WorkspacePlan& plan, std::vector<Line> const& lines,
                               EngineSettings const& settings)
    : scratch_rows(3 * static_cast<int>(lines.size()) + most_bits + 1 + spare_rows) {
  // Every split takes at least one bit value from one line, and leaves one box on the stack.
  for (Line const& line : lines) depth += line.max_bits;
  std::size_t const width = device::row_width(static_cast<int>(lines.size()));
  std::size_t const box_bytes = 2 * width * (sizeof(Bits) + sizeof(float)) + sizeof(double);
  worker_count =
      settings.has(Kernels::bounded) ? work_items(depth * box_bytes + scratch_rows * width * sizeof(double)) : 0;
  std::size_t const count = worker_count;
  workers = plan.declare<Worker>(count, bounded_stage);
  busy = plan.declare<int>(count, bounded_stage);
  twins = plan.declare<TwinOrder>(lines.size(), bounded_stage);
  best_bits = plan.declare<Bits>(count * lines.size(), bounded_stage);
  scratch = plan.declare<double>(count * scratch_rows * width, bounded_stage);
  transit = plan.declare<double>(count * (1 + 4 * width), bounded_stage);
  bounds = plan.declare<double>(count * depth, bounded_stage);
  ranges = plan.declare<Bits>(count * depth * 2 * width, bounded_stage);
  multipliers = plan.declare<float>(count * depth * 2 * width, bounded_stage);
}

ExhaustiveBuffers::ExhaustiveBuffers(device::WorkspacePlan& plan, int tones, std::vector<Line> const& lines,
                                     EngineSettings const& settings) {
  if (!settings.has(Kernels::exhaustive)) return;
  constexpr std::size_t lanes = device::pack_lanes<double>;
  std::size_t const n = lines.size();
  double const default_mb = device::on_host ? 4.0 * device::thread_count() : 512.0;
  double const budget_bytes = (settings.batch_mb > 0 ? settings.batch_mb : default_mb) * mib;
  auto const pack_bytes = static_cast<double>(n * (n + 1) * lanes * sizeof(double));
  double const packs_fit = std::clamp(budget_bytes / pack_bytes, 1.0, 1e9);
  // Wide enough that a launch's overhead is small, and that a GPU's team has work for all its threads. The tuner
  // varies only the rows, so on a CPU even a batch of few tones must fit in the cores' own caches.
  double const cached = 0.375 * mib * device::thread_count() / pack_bytes;
  double const wanted_packs = device::on_host ? std::max(32.0, cached / tones) : std::max(4096.0, packs_fit / tones);
  double const tone_packs = std::ceil(candidate_count(lines) / lanes);
  packs = static_cast<int>(std::min({wanted_packs, packs_fit, tone_packs}));
  packs = static_cast<int>(std::ceil(tone_packs / std::ceil(tone_packs / packs)));  // Evenly, to waste no lanes.
  rows = static_cast<int>(std::clamp<double>(packs_fit / packs, 1, tones));
  std::size_t const candidates = lanes * packs * rows;
  radix = plan.declare<int>(n, exhaustive_stage);
  winners = plan.declare<Winner>(tones, exhaustive_stage);
  coupling = plan.declare<double>(tones * n * n, exhaustive_stage);
  terms = plan.declare<double>(tones * n * 2, exhaustive_stage);
  snr = plan.declare<double>(lanes * packs * (n + 1), exhaustive_stage);
  a = plan.declare<double>(candidates * n * n, exhaustive_stage);
  p = plan.declare<double>(candidates * n, exhaustive_stage);
}

SpectraBuffers::SpectraBuffers(device::WorkspacePlan& plan, int tones, int lines, EngineSettings const& settings) {
  if (!settings.has(Kernels::spectra)) return;
  std::size_t const width = device::row_width(lines);
  for (auto* buffer : {&power, &interference, &interference_price, &alpha, &sensitivity})
    *buffer = plan.declare<double>(tones * width, device::every_stage);
  for (auto* buffer : {&weight, &price, &budget, &most_snr, &rate})
    *buffer = plan.declare<double>(lines, device::every_stage);
  column = plan.declare<double>(tones, device::every_stage);
}

BitAddingBuffers::BitAddingBuffers(device::WorkspacePlan& plan, int tones, int lines, EngineSettings const& settings)
    : scratch_rows(lines + 16) {
  if (!settings.has(Kernels::bit_adding)) return;
  std::size_t const width = device::row_width(lines);
  scratch = plan.declare<double>(width * scratch_rows * tones, bit_adding_stage);
  for (auto* buffer : {&budget, &used, &penalty}) *buffer = plan.declare<double>(lines, bit_adding_stage);
  bits = plan.declare<Bits>(static_cast<std::size_t>(tones) * lines, bit_adding_stage);
}

Buffers::Buffers(int tones, std::vector<Line> const& lines, EngineSettings const& settings)
    : plan(settings.share_storage),
      model(plan, tones, static_cast<int>(lines.size())),
      list(plan, tones, static_cast<int>(lines.size())),
      bounded(plan, lines, settings),
      exhaustive(plan, tones, lines, settings),
      spectra(plan, tones, static_cast<int>(lines.size()), settings),
      bit_adding(plan, tones, static_cast<int>(lines.size()), settings) {}

}  // namespace tonewise::tone
