#include "tone/continuous/spectra.hpp"

#include <algorithm>

#include "certificate/tolerances.hpp"
#include "device/maths.hpp"
#include "device/row.hpp"
#include "tone/device_model.hpp"

namespace tonewise::tone {
namespace {

struct SpectraViews {
  DeviceModel model;
  device::Array<double> power;
  device::Array<double> interference;        ///< Noise and crosstalk.
  device::Array<double> interference_price;  ///< What a watt costs the other lines.
  device::Array<double> alpha;               ///< SCALE's alpha.
  device::Array<double> sensitivity;         ///< What a unit more of crosstalk costs this receiver.
  device::Array<double> weight, price, budget, most_snr, rate, column;

  KOKKOS_FUNCTION double find_interference(Index k, int n) const {
    ToneData const tone = model[k];
    double const* const row = tone.crosstalk + static_cast<Index>(n) * model.width;
    double const* const sent = &power(k * model.width);
    double parts[4] = {tone.noise[n], 0, 0, 0};
    for (int m = 0; m < model.width; m += 4) {
      TONEWISE_SIMD
      for (int i = 0; i < 4; ++i) parts[i] += row[m + i] * sent[m + i];
    }
    return (parts[0] + parts[1]) + (parts[2] + parts[3]);
  }
};

SpectraViews views_of(Engine& engine) {
  device::Workspace const& space = engine.state().workspace;
  SpectraBuffers const& b = engine.state().buffers.spectra;
  if (b.power.count == 0) throw std::logic_error("this engine has no memory for spectra");
  return {engine.state().model, space[b.power],       space[b.interference], space[b.interference_price],
          space[b.alpha],       space[b.sensitivity], space[b.weight],       space[b.price],
          space[b.budget],      space[b.most_snr],    space[b.rate],         space[b.column]};
}

struct FindInterference {
  SpectraViews views;
  int line;

  KOKKOS_FUNCTION void operator()(Index k) const { views.column(k) = views.find_interference(k, line); }
};

struct SetLine {
  SpectraViews views;
  int line;

  KOKKOS_FUNCTION void operator()(Index k) const { views.power(k * views.model.width + line) = views.column(k); }
};

struct WeighCrosstalk {
  SpectraViews views;
  bool tangent;  ///< Take the rate's slope at the present powers. SCALE does so only now and then.

  KOKKOS_FUNCTION void operator()(Index k) const {
    int const width = views.model.width;
    for (int n = 0; n < views.model.lines; ++n) {
      Index const i = k * width + n;
      double const interference = views.interference(i) = views.find_interference(k, n);
      double const power = views.power(i);
      if (tangent) views.alpha(i) = power / (power + interference);
      double const by_bits = views.weight(n) * views.alpha(i);
      // At its bit cap a line loses no bits to more crosstalk: it pays for more power instead.
      double const by_power = (views.price(n) + views.interference_price(i)) * power;
      bool const capped = power > 0.99 * views.most_snr(n) * interference;
      views.sensitivity(i) = (capped ? device::lesser(by_bits, by_power) : by_bits) / interference;
    }
    double* const interference_price = &views.interference_price(k * width);
    device::RowShape<device::any_size> const shape{width};
    shape.each([&](int m) { interference_price[m] = 0; });
    for (int n = 0; n < views.model.lines; ++n) {
      double const sensitivity = views.sensitivity(k * width + n);
      double const* const row = views.model[k].crosstalk + static_cast<Index>(n) * width;
      if (sensitivity > 0) shape.each([&](int m) { interference_price[m] += sensitivity * row[m]; });
    }
  }
};

/// A team per line finds the price at which the line's response meets its budget, and moves the line towards it.
struct Respond {
  SpectraViews views;
  bool scale;
  double pace;

  KOKKOS_FUNCTION double response(int k, int n, double price) const {
    Index const i = static_cast<Index>(k) * views.model.width + n;
    double const numerator = views.weight(n) * (scale ? views.alpha(i) : 1);
    if (views.model.top_bits(i) == 0 || !(numerator > 0)) return 0;
    double const wanted = numerator / (price + views.interference_price(i)) - (scale ? 0 : views.interference(i));
    double const most = device::lesser(views.model.cap(i) * (1 - 2 * certificate::cap_slack),
                                       views.most_snr(n) * views.interference(i));
    return device::greater(device::lesser(wanted, most), 0.0);
  }

  /// The logarithm of the power spent over the budget.
  KOKKOS_FUNCTION double overspend(device::Team const& team, int n, double price) const {
    double spent = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, views.model.tones), [&](int k, double& sum) { sum += response(k, n, price); },
        spent);
    return ::log(device::greater(spent / views.budget(n), 1e-9));
  }

  /// Secant steps in log price, from the last step's, with bisection once they leave the bracket.
  KOKKOS_FUNCTION double find_price(device::Team const& team, int n) const {
    if (overspend(team, n, 0) <= 0) return 0;
    double high = ::log(views.weight(n) * views.model.tones / views.budget(n));
    double low = high - 60;
    double at = views.price(n) > 0 ? device::lesser(::log(views.price(n)), high) : high - 1;
    double slope = -1;
    double error = overspend(team, n, ::exp(at));
    for (int round = 0; round < 60 && device::magnitude(error) > 1e-6; ++round) {
      (error > 0 ? low : high) = at;
      double const secant = at - error / slope;
      double const next = secant > low && secant < high ? secant : (low + high) / 2;
      double const next_error = overspend(team, n, ::exp(next));
      slope = (next_error - error) / (next - at);
      at = next;
      error = next_error;
    }
    return ::exp(at);
  }

  KOKKOS_FUNCTION void operator()(device::Team const& team) const {
    int const n = team.league_rank();
    double const price = find_price(team, n);
    double nats = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, views.model.tones),
        [&](int k, double& sum) {
          Index const i = static_cast<Index>(k) * views.model.width + n;
          sum += device::logarithm(1 + device::lesser(views.power(i) / views.interference(i), views.most_snr(n)));
          views.power(i) += pace * (response(k, n, price) - views.power(i));
        },
        nats);
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      views.price(n) = price;
      views.rate(n) = nats / device::ln2;
    });
  }
};

}  // namespace

Spectra::Spectra(Engine& engine, std::vector<double> const& power_w) : engine_(engine) {
  Model const& model = engine.model();
  SpectraViews const views = views_of(engine);
  std::vector<double> padded(views.power.size());
  for (std::size_t i = 0; i < power_w.size(); ++i) {
    if (model.top_bits[i] > 0) padded[i / model.lines * views.model.width + i % model.lines] = power_w[i];
  }
  device::upload(views.power, padded);
  Kokkos::deep_copy(views.interference_price, 0);
  Kokkos::deep_copy(views.price, 0);
  Kokkos::deep_copy(views.alpha, 1);
  std::vector<double> budget;
  std::vector<double> most_snr;
  for (Line const& line : model.problem.lines) {
    budget.push_back(line.power_budget_w);
    most_snr.push_back(snr_for(line.max_bits));
  }
  device::upload(views.budget, budget);
  device::upload(views.most_snr, most_snr);
}

std::vector<double> Spectra::power_w() const {
  Model const& model = engine_.model();
  SpectraViews const views = views_of(engine_);
  std::vector<double> padded(views.power.size());
  device::download(padded, views.power);
  std::vector<double> result(model.noise_w.size());
  for (std::size_t i = 0; i < result.size(); ++i)
    result[i] = padded[i / model.lines * views.model.width + i % model.lines];
  return result;
}

std::vector<double> Spectra::interference_at(int line) const {
  SpectraViews const views = views_of(engine_);
  Kokkos::parallel_for("tonewise::spectra::hear_line", device::EvenRange(0, views.model.tones),
                       FindInterference{views, line});
  std::vector<double> interference(views.model.tones);
  device::download(interference, views.column);
  return interference;
}

void Spectra::set_line(int line, std::vector<double> const& power_w) {
  SpectraViews const views = views_of(engine_);
  device::upload(views.column, power_w);
  Kokkos::parallel_for("tonewise::spectra::set_line", device::EvenRange(0, views.model.tones), SetLine{views, line});
}

Spectra::Step Spectra::step(Method method, std::vector<double> const& weights) {
  SpectraViews const views = views_of(engine_);
  std::vector<double> per_nat = weights;
  for (double& weight : per_nat) weight /= device::ln2;
  device::upload(views.weight, per_nat);
  bool const scale = method == Method::scale;
  Kokkos::parallel_for("tonewise::spectra::weigh_crosstalk", device::EvenRange(0, views.model.tones),
                       WeighCrosstalk{views, !scale || ++steps_ % 3 == 0});
  // All lines move at once, so with full steps DSB's could chase each other for ever.
  Kokkos::parallel_for("tonewise::spectra::respond", device::Teams(views.model.lines, Kokkos::AUTO),
                       Respond{views, scale, scale ? 1 : 0.5});
  Step result{weights, weights};
  device::download(result.bits, views.rate);
  device::download(result.per_watt, views.price);
  return result;
}

}  // namespace tonewise::tone
