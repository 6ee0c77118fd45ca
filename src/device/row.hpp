#pragma once

#include "device/dispatch.hpp"
#include "device/kokkos.hpp"

namespace tonewise::device {

/// A work item's own part of a scratch View, handed out in rows. A copy gives its rows back when it dies.
class Scratch {
 public:
  KOKKOS_FUNCTION Scratch(Array<double> const& all, Index item, int rows, int width)
      : next_(&all(item * rows * width)), rows_left_(rows), width_(width) {}

  KOKKOS_FUNCTION double* take(int rows) {
    if (rows > rows_left_) Kokkos::abort("tonewise: a kernel needs more scratch than it declared");
    double* const taken = next_;
    next_ += static_cast<Index>(rows) * width_;
    rows_left_ -= rows;
    return taken;
  }

 private:
  double* next_;
  int rows_left_;
  int width_;
};

/// One number per line: in registers or on the stack when the width is a constant, else in scratch.
template <int Width>
class Row {
 public:
  KOKKOS_FUNCTION explicit Row(Scratch& /*unused*/) {}
  KOKKOS_FORCEINLINE_FUNCTION double& operator[](int n) { return values_[n]; }
  KOKKOS_FORCEINLINE_FUNCTION double const& operator[](int n) const { return values_[n]; }

 private:
  alignas(on_host ? 64 : 8) double values_[Width];
};

template <>
class Row<any_size> {
 public:
  KOKKOS_FUNCTION explicit Row(Scratch& scratch) : values_(scratch.take(1)) {}
  KOKKOS_FORCEINLINE_FUNCTION double& operator[](int n) { return values_[n]; }
  KOKKOS_FORCEINLINE_FUNCTION double const& operator[](int n) const { return values_[n]; }

 private:
  double* values_;
};

/// The length of the rows in a kernel, and the vectorised loop over one.
template <int Width>
struct RowShape {
  int run_time_width;

  KOKKOS_FORCEINLINE_FUNCTION Index width() const { return Width == any_size ? run_time_width : Width; }

  /// No call of `body` may read what another writes.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(Body const& body) const {
    int const count = static_cast<int>(width());
    TONEWISE_SIMD
    for (int n = 0; n < count; ++n) body(n);
  }

  /// sum += the first `rows` rows of `matrix`, each times its weight.
  KOKKOS_FORCEINLINE_FUNCTION void add_rows(double const* matrix, int rows, Row<Width> const& weights,
                                            Row<Width>& sum) const {
    // Spelt out, because compilers keep the sums in memory otherwise. Four of them shorten the chain of additions.
#ifdef __CUDACC__
    using Part = double;
#else
    // NOLINTNEXTLINE(modernize-use-using): GCC ignores the attribute on a dependent alias.
    typedef double Part __attribute__((vector_size(Width == 4 && vector_bytes > 32 ? 32 : vector_bytes), aligned(8)));
#endif
#ifdef __CUDACC__
    TONEWISE_SIMD
#endif
    for (int start = 0; start < width(); start += sizeof(Part) / sizeof(double)) {
      auto const term = [&](int j) {
        return weights[j] * *reinterpret_cast<Part const*>(matrix + j * width() + start);
      };
      Part& total = *reinterpret_cast<Part*>(&sum[start]);
      Part partial[4] = {total, Part{}, Part{}, Part{}};
      int j = 0;
      for (; j + 4 <= rows; j += 4) {
        TONEWISE_UNROLL
        for (int i = 0; i < 4; ++i) partial[i] += term(j + i);
      }
      for (; j < rows; ++j) partial[0] += term(j);
      total = (partial[0] + partial[1]) + (partial[2] + partial[3]);
    }
  }
};

/// Rows are padded to whole vectors, which also keeps the number of specialised kernels small.
constexpr int row_width(int lines) { return lines <= 4 ? 4 : (lines + 7) / 8 * 8; }

template <class Body>
void dispatch_width(int width, Body&& body) {
  dispatch_size<4, 8, 16, 24, 32>(width, body);
}

}  // namespace tonewise::device
