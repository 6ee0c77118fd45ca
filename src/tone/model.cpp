#include "tone/model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "certificate/tolerances.hpp"

namespace tonewise::tone {
namespace {

bool alike(double a, double b) { return a == b || std::abs(a - b) <= certificate::twin_tolerance * std::min(a, b); }

bool interchangeable(Model const& model, int a, int b) {
  Line const& first = model.problem.lines[a];
  Line const& second = model.problem.lines[b];
  if (first.gap != second.gap || first.max_bits != second.max_bits) return false;
  for (int k = 0; k < model.tones; ++k) {
    std::size_t const i = model.at(k, a);
    std::size_t const j = model.at(k, b);
    if (!alike(model.noise_w[i], model.noise_w[j]) || !alike(model.cap_w[i], model.cap_w[j])) return false;
    for (int n = 0; n < model.lines; ++n) {
      int const swapped = n == a ? b : (n == b ? a : n);
      if (!alike(model.gain(k, a, n), model.gain(k, b, swapped))) return false;
      if (!alike(model.gain(k, n, a), model.gain(k, swapped, b))) return false;
    }
  }
  return true;
}

}  // namespace

Model::Model(Problem const& source)
    : problem(source),
      tones(source.tones),
      lines(static_cast<int>(source.lines.size())),
      noise_w(source.noise_w.size()),
      cap_w(noise_w.size()),
      first_bit_w(noise_w.size()),
      top_bits(noise_w.size()),
      first_twin(lines) {
  for (int k = 0; k < tones; ++k) {
    for (int n = 0; n < lines; ++n) {
      Line const& line = problem.lines[n];
      std::size_t const i = at(k, n);
      double const direct = gain(k, n, n);
      noise_w[i] = direct > 0 ? line.gap * problem.noise_w[i] / direct : HUGE_VAL;
      cap_w[i] = problem.mask_w.empty() ? line.power_budget_w : std::min(line.power_budget_w, problem.mask_w[i]);
      double const most_snr = cap_w[i] * (1 + certificate::cap_slack) / noise_w[i];
      top_bits[i] = static_cast<Bits>(std::min(line.max_bits, std::ilogb(1 + most_snr)));
      first_bit_w[i] = top_bits[i] > 0 ? noise_w[i] : HUGE_VAL;
    }
  }
  for (int n = 0; n < lines; ++n) {
    int first = 0;
    while (first < n && !(first_twin[first] == first && interchangeable(*this, first, n))) ++first;
    first_twin[n] = first;
  }
}

}  // namespace tonewise::tone
