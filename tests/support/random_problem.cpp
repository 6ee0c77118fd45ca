#include "support/random_problem.hpp"

#include <algorithm>

namespace tonewise::test {
namespace {

/// Lines 0, 2, 4... become copies of line 0, and the others of line 1.
void make_twins(Problem& problem) {
  Problem const source = problem;
  std::size_t const size = problem.lines.size();
  for (std::size_t n = 0; n < size; ++n) problem.lines[n] = source.lines[n % 2];
  for (std::size_t i = 0; i < problem.noise_w.size(); ++i) {
    std::size_t const n = i % size;
    std::size_t const model = i - n + n % 2;
    problem.noise_w[i] = source.noise_w[model];
    problem.mask_w[i] = source.mask_w[model];
    for (std::size_t m = 0; m < size; ++m) {
      bool const among_twins = m != n && m % 2 == n % 2;
      problem.gains[i * size + m] = source.gains[model * size + (among_twins ? n % 2 + 2 : m % 2)];
    }
  }
}

}  // namespace

Problem Dice::problem(Kind kind, int lines, int tones, int max_bits) {
  Problem result;
  result.tones = tones;
  for (int n = 0; n < lines; ++n) {
    result.lines.push_back({"", decades(-2, -1), decades(0, 1.3), 1, 0, chance(0.7) ? max_bits : between(1, max_bits)});
  }
  bool const masked = chance(0.4);
  double const coupling = decades(-5, -1);
  for (int i = 0; i < tones * lines; ++i) {
    double const direct = kind == Kind::wide ? decades(chance(0.8) ? -10 : -30, 0) : decades(-9.5, -6);
    for (int m = 0; m < lines; ++m) {
      double const crosstalk = kind == Kind::wide ? decades(-30, 0) : 1e-7 * coupling * decades(-2, 1);
      bool const missing = kind == Kind::sparse && chance(m == i % lines ? 0.2 : 0.5);
      result.gains.push_back(missing ? 0 : (m == i % lines ? direct : crosstalk));
    }
    result.noise_w.push_back(decades(-14, -13));
    result.mask_w.push_back(kind == Kind::sparse && chance(0.1) ? 0 : (masked ? decades(-4, -2) : HUGE_VAL));
  }
  if (kind == Kind::twins) make_twins(result);
  for (int k = 0; k < tones && kind == Kind::near_singular && lines > 1; ++k) make_near_singular(result, k);
  return result;
}

/// Scales each row of diag(sinr) G, for some loading, to sum to nearly 1.
void Dice::make_near_singular(Problem& problem, int tone) {
  std::size_t const size = problem.lines.size();
  double const radius = 1 + (chance(0.8) ? -1 : 1) * decades(-9, -3);
  for (std::size_t n = 0; n < size; ++n) {
    double* const row = &problem.gains[(tone * size + n) * size];
    double sum = 0;
    for (std::size_t m = 0; m < size; ++m) sum += m == n ? 0 : row[m];
    double const direct = decades(-2, 0);
    double const sinr = problem.lines[n].gap * (std::pow(2, between(1, problem.lines[n].max_bits)) - 1);
    for (std::size_t m = 0; m < size; ++m) row[m] = m == n ? direct : row[m] / sum * radius * direct / sinr;
  }
}

tone::Prices Dice::prices(Problem const& problem) {
  bool const free = chance(0.2);
  bool const whole = chance(0.5);
  bool const paired = chance(0.5);
  tone::Prices result;
  for (std::size_t n = 0; n < problem.lines.size(); ++n) {
    bool const copy = paired && n >= 2;
    result.per_bit.push_back(copy ? result.per_bit[n - 2]
                                  : (chance(0.1) ? 0 : (whole ? between(1, 2) : decades(-1, 0.5))));
    result.per_watt.push_back(copy && chance(0.7) ? result.per_watt[n - 2]
                                                  : (free || chance(0.15) ? 0 : decades(1, 4.5)));
  }
  return result;
}

}  // namespace tonewise::test
