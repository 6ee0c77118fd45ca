// Finds the best loading of two lines on each of two tones, at fixed prices, on Kokkos' default execution space.

#include <cstdio>
#include <tonewise/batched.hpp>

namespace batched = tonewise::batched;

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Kokkos::DefaultExecutionSpace const space;
  constexpr int tone_count = 2;
  constexpr int lines = 2;
  constexpr int max_bits = 15;
  constexpr int radix = max_bits + 1;
  constexpr int batch = 64;  // The loadings that are tried at once on each tone.

  // The lines do not hear each other on tone 0, and would drown each other on tone 1.
  using Rows = Kokkos::View<double**>;
  using Prices = Kokkos::View<double*>;
  batched::Tones const tones{Kokkos::View<double***>("crosstalk", tone_count, lines, lines),
                             Rows("noise", tone_count, lines), Rows("cap", tone_count, lines), Prices("per_bit", lines),
                             Prices("per_watt", lines)};
  Kokkos::deep_copy(Kokkos::subview(tones.crosstalk, 1, Kokkos::ALL(), Kokkos::ALL()), 2.0);
  Kokkos::deep_copy(tones.noise, 1.0);
  Kokkos::deep_copy(tones.cap, 1000.0);
  Kokkos::deep_copy(tones.per_bit, 1.0);
  Kokkos::deep_copy(tones.per_watt, 0.01);

  Kokkos::View<double* [lines]> const bits("bits", batch);
  Kokkos::View<double* [lines][lines]> const a("a", tone_count * batch);
  Kokkos::View<double* [lines]> const p("p", tone_count * batch);
  Kokkos::View<batched::Best*> const best("best", tone_count);
  for (int first_id = 0; first_id < radix * radix; first_id += batch) {
    batched::enumerate_loadings(space, {max_bits, max_bits}, first_id, bits);
    batched::generate_systems(space, tones, bits, a, p);
    batched::solve_systems(space, a, p);
    batched::keep_best(space, tones, bits, first_id, a, p, best);
  }

  auto const found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), best);
  for (int k = 0; k < tone_count; ++k) {
    auto const id = static_cast<int>(found(k).id);
    std::printf("tone %d: %d and %d bits, Lagrangian %.2f\n", k, id % radix, id / radix, found(k).value);
  }
}
