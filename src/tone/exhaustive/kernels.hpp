#pragma once

// The stages of the exhaustive search. Candidate `id` gives line n the n-th digit of id in base max_bits + 1.
//
// The unknowns are x_n = power_n / (snr_n noise_n), the interference in units of the noise. Then A = I - H diag(snr)
// with H_nm = crosstalk_nm noise_m / noise_n, P is all ones, and a feasible loading has every x >= 1: far from the
// sign test's threshold, whatever the units. A line that is off has a unit row and column, and exactly no power.

#include "certificate/tolerances.hpp"
#include "device/maths.hpp"
#include "tone/device_model.hpp"
#include "tone/exhaustive/pivoted_lu.hpp"
#include "tone/first_best.hpp"

namespace tonewise::tone {

/// One batch: `packs` packs of candidates, from `first_id` on, on each of some tones from `first_tone` on.
template <class Real, int Lines, class Layout>
struct Batch {
  using Pack = device::Pack<Real>;
  using Lanes = device::Lanes<Real>;
  static constexpr int extent = Lines == device::any_size ? 1 : Lines;
  using Matrices =
      device::DeviceView<std::conditional_t<Lines == device::any_size, Pack***, Pack* [extent][extent]>, Layout>;
  using Vectors = device::DeviceView<std::conditional_t<Lines == device::any_size, Pack**, Pack* [extent]>, Layout>;

  int run_time_lines;
  unsigned packs;
  Index first_id;
  int first_tone;
  device::DeviceView<Real***> coupling;    ///< -H, as (tone, receiver, transmitter).
  device::DeviceView<Real***> terms;       ///< (tone, line, {most snr * x, price of snr * x})
  device::DeviceView<Pack**, Layout> snr;  ///< (pack, line), and then what the bits earn.
  Matrices a;                              ///< (tone and pack, row, column)
  Vectors p;

  KOKKOS_FORCEINLINE_FUNCTION int lines() const { return Lines == device::any_size ? run_time_lines : Lines; }

  KOKKOS_FORCEINLINE_FUNCTION auto system(Index item) const { return ViewSystem<Real, Matrices, Vectors>{a, p, item}; }

  /// Calls body(n) for each line, unrolled if their number is a constant.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each_line(Body const& body) const {
    if constexpr (Lines == device::any_size) {
      for (int n = 0; n < run_time_lines; ++n) body(n);
    } else {
      TONEWISE_UNROLL
      for (int n = 0; n < Lines; ++n) body(n);
    }
  }
};

/// Once per sweep, for each tone.
template <class Real>
struct ScaleTones {
  DeviceModel model;
  device::DeviceView<Real***> coupling;
  device::DeviceView<Real***> terms;
  device::Array<Winner> winners;

  KOKKOS_FUNCTION void operator()(Index k) const {
    ToneData const tone = model[k];
    for (int n = 0; n < model.lines; ++n) {
      for (int m = 0; m < model.lines; ++m) {
        coupling(k, n, m) = static_cast<Real>(-tone.crosstalk[n * model.width + m] * tone.noise[m] / tone.noise[n]);
      }
      bool const alive = tone.top_bits[n] > 0;
      terms(k, n, 0) = static_cast<Real>(alive ? tone.cap[n] / tone.noise[n] : 0);
      terms(k, n, 1) = static_cast<Real>(alive ? tone.per_watt[n] * tone.noise[n] : 0);
    }
    winners(k) = {-device::infinity, Winner::nobody};
  }
};

/// Turns ids into SNRs and earnings, which are the same on every tone. Ids past the last earn -infinity.
template <class Real, class Layout>
struct EnumerateLoadings {
  int lines;
  Index first_id;
  device::Array<int> radix;
  device::Array<double> per_bit;
  device::DeviceView<device::Pack<Real>**, Layout> snr;

  KOKKOS_FUNCTION void operator()(Index pack) const {
    // The first lane's id is divided into digits. The other lanes add their offsets to those, and seldom carry.
    constexpr int lanes = device::pack_lanes<Real>;
    Index rest = first_id + pack * lanes;
    int carry[lanes];
    double earned[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      carry[lane] = lane;
      earned[lane] = 0;
    }
    for (int n = 0; n < lines; ++n) {
      int const base = radix(n);
      int const first = static_cast<int>(rest % base);
      rest /= base;
      int bits[lanes];
      for (int lane = 0; lane < lanes; ++lane) bits[lane] = first + carry[lane];
      for (int lane = 0; lane < lanes; ++lane) carry[lane] = 0;
      for (int lane = lanes - 1; lane >= 0 && bits[lane] >= base; --lane) {
        carry[lane] = bits[lane] / base;
        bits[lane] %= base;
      }
      device::Pack<Real> snrs;
      double const price = per_bit(n);
      TONEWISE_SIMD
      for (int lane = 0; lane < lanes; ++lane) {
        snrs[lane] = static_cast<Real>(snr_for(bits[lane]));
        earned[lane] += price * bits[lane];
      }
      snr(pack, n) = snrs;
    }
    for (int lane = 0; lane < lanes; ++lane) {
      snr(pack, lines)[lane] = static_cast<Real>(rest + carry[lane] == 0 ? earned[lane] : -device::infinity);
    }
  }
};

template <class Real, int Lines, class Layout>
struct GenerateSystems {
  Batch<Real, Lines, Layout> batch;

  TONEWISE_FLATTEN KOKKOS_FUNCTION void operator()(Index item) const {
    using Lanes = device::Lanes<Real>;
    unsigned const pack = static_cast<unsigned>(item) % batch.packs;
    Real const* const h = &batch.coupling(batch.first_tone + static_cast<unsigned>(item) / batch.packs, 0, 0);
    batch.each_line([&](int n) {
      auto const on = Lanes::load(batch.snr(pack, n)) > 0;
      batch.each_line([&](int m) {
        auto const crosstalk = h[n * batch.lines() + m] * Lanes::load(batch.snr(pack, m));
        Lanes::store(batch.a(item, n, m), n == m ? Lanes::all(1) : (on ? crosstalk : Lanes::all(0)));
      });
      Lanes::store(batch.p(item, n), Lanes::all(1));
    });
  }
};

/// Leaves x in P. A work item solves `together` packs.
template <class Real, int Lines, class Layout>
struct SolveSystems {
  using Lanes = device::Lanes<Real>;
  static constexpr int together = device::on_host && Lines != device::any_size ? 4 : 1;

  Batch<Real, Lines, Layout> batch;
  Index items;

  TONEWISE_FLATTEN KOKKOS_FUNCTION void operator()(Index group) const {
    if constexpr (Lines == device::any_size) {
      auto const system = batch.system(group);
      lu_solve<Real, true>(&system);
      if (doubtful(system)) solve_as_z_matrix(group);
    } else {
      // The last group is filled up with repeats of the last pack.
      auto const item = [&](int i) { return device::lesser(group * together + i, items - 1); };
      RegisterSystem<Real, Lines> systems[together];
      TONEWISE_UNROLL
      for (int i = 0; i < together; ++i) {
        batch.each_line([&](int n) {
          batch.each_line([&](int m) { systems[i].set(n, m, Lanes::load(batch.a(item(i), n, m))); });
          systems[i].set(n, Lines, Lanes::load(batch.p(item(i), n)));
        });
      }
      lu_solve<Real, true, together>(systems);
      TONEWISE_UNROLL
      for (int i = 0; i < together; ++i) {
        batch.each_line([&](int n) { Lanes::store(batch.p(item(i), n), systems[i].get(n, Lines)); });
        if (doubtful(systems[i])) solve_as_z_matrix(item(i));
      }
    }
  }

  /// Pivoting is accurate only relative to the largest x. Where that dwarfs the smallest possible one, and no x is
  /// clearly negative, a feasible loading might be misjudged, and with it the certificate.
  template <class System>
  KOKKOS_FORCEINLINE_FUNCTION static bool doubtful(System const& system) {
    if constexpr (std::is_same_v<Real, double>) {
      auto size = Lanes::all(0);
      auto least = Lanes::all(1);
      for_range(system, 0, system.size(), [&](int i) {
        auto const x = system.get(i, system.size());
        size += Lanes::magnitude(x);
        least = x < least ? x : least;
      });
      auto const doubt = least < -certificate::clearly_negative * size ? Lanes::all(0) : Lanes::all(1);
      return Lanes::any_reaches(size < certificate::doubtful_size ? Lanes::all(0) : doubt, Lanes::all(1));
    } else {
      return false;
    }
  }

  /// In its own row order a feasible A is an M-matrix: nothing cancels, and the pivots' signs decide feasibility.
  TONEWISE_FLATTEN TONEWISE_RARE void solve_as_z_matrix(Index item) const {
    auto const system = batch.system(item);
    GenerateSystems<Real, Lines, Layout>{batch}(item);
    lu_solve<Real, false>(&system);
    for (int k = 0; k < batch.lines(); ++k) {
      system.set(0, batch.lines(), system.get(k, k) > 0 ? system.get(0, batch.lines()) : Lanes::all(-1));
    }
  }
};

/// A team per tone scores the solved candidates and reduces them to the tone's winner.
template <class Real, int Lines, class Layout>
struct KeepBestCandidates {
  using Lanes = device::Lanes<Real>;

  Batch<Real, Lines, Layout> batch;
  device::Array<Winner> winners;

  KOKKOS_FORCEINLINE_FUNCTION auto lagrangian(int tone, Index item, unsigned pack) const {
    Real const* const terms = &batch.terms(tone, 0, 0);
    auto const rejected = Lanes::all(static_cast<Real>(-device::infinity));
    auto value = Lanes::load(batch.snr(pack, batch.lines()));
    batch.each_line([&](int n) {
      auto const x = Lanes::load(batch.p(item, n));
      auto const power = Lanes::load(batch.snr(pack, n)) * x;
      value = x > 0 ? value - terms[2 * n + 1] * power : rejected;
      value = power <= terms[2 * n] ? value : rejected;
    });
    return value;
  }

  TONEWISE_FLATTEN KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<device::Device>::member_type const& team) const {
    int const tone = batch.first_tone + team.league_rank();
    Index const first_item = static_cast<Index>(team.league_rank()) * batch.packs;
    // Silence scores 0, so nothing under that can win.
    auto const to_reach = Lanes::all(static_cast<Real>(device::greater(winners(tone).value, 0.0)));
    Winner best{};
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, static_cast<int>(batch.packs)),
        [&](int pack, Winner& so_far) {
          auto const values = lagrangian(tone, first_item + pack, pack);
          if (!Lanes::any_reaches(values, to_reach)) return;
          for (int lane = 0; lane < device::pack_lanes<Real>; ++lane) {
            Index const id = batch.first_id + static_cast<Index>(pack) * device::pack_lanes<Real> + lane;
            FirstBest::keep_better(so_far, Winner{Lanes::lane(values, lane), id});
          }
        },
        FirstBest{&best});
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] { FirstBest::keep_better(winners(tone), best); });
  }
};

}  // namespace tonewise::tone
