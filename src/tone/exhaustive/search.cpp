#include "tone/exhaustive/sweep.hpp"

namespace tonewise::tone {
namespace {

template <class Real>
Index find_winners(Engine& engine, Watch const& watch, std::vector<Winner>& winners) {
  Index scored = 0;
  device::dispatch_size<2, 3, 4, 5, 6, 7, 8>(engine.model().lines, [&](auto lines) {
    ExhaustiveSweep<Real, decltype(lines)::value, device::BatchLayout> sweep(engine);
    scored = sweep.run(watch);
    winners = sweep.winners();
  });
  return scored;
}

}  // namespace

bool Engine::search_exhaustive(Sweep& sweep, Precision precision, Watch const& watch) {
  std::vector<Line> const& lines = model_.problem.lines;
  if (candidate_count(lines) > most_candidates) throw std::logic_error("too many loadings to number");
  bool const exact = precision == Precision::double_precision;
  state_->set_prices(sweep.prices);
  std::vector<Winner> winners;
  Index const scored = exact ? find_winners<double>(*this, watch, winners) : find_winners<float>(*this, watch, winners);
  bool const finished = static_cast<double>(scored) == candidate_count(lines);
  sweep.candidates += scored * model_.tones;

  Loadings found = model_.silence();
  for (int k = 0; k < model_.tones; ++k) {
    Index rest = winners[k].id == Winner::nobody ? 0 : winners[k].id;
    for (int n = 0; n < model_.lines; ++n) {
      found.bits_of(k)[n] = static_cast<Bits>(rest % (lines[n].max_bits + 1));
      rest /= lines[n].max_bits + 1;
    }
    if (finished && exact) sweep.upper[k] = std::max(winners[k].value, sweep.value[k]);
  }
  adopt(*this, found, sweep);
  return finished;
}

}  // namespace tonewise::tone
