#pragma once

// From a complex channel to the gains of a vectored binder. docs/vectoring.md has the model.

#include <complex>
#include <functional>
#include <vector>

#include "tonewise/vectoring.hpp"

namespace tonewise {

using Amplitude = std::complex<double>;

/// std::norm() may go by way of a square root.
inline double power_of(Amplitude value) { return value.real() * value.real() + value.imag() * value.imag(); }

/// Writes one tone's channel as (receiver, transmitter).
using ComplexChannel = std::function<void(int tone, Amplitude* amplitudes)>;

/// One group's precoders on several tones. Both arrays are (tone, row, member), and the members' rows come first.
struct PrecoderBatch {
  int tones = 0;
  int members = 0;
  int rows = 0;
  std::vector<Amplitude> columns{};  ///< The members' columns of the channel: H_VV above H_OV.
  std::vector<double> gains{};       ///< |P|^2 above |H_OV P|^2. A singular tone's are huge, or not numbers.
};

/// Fills in a batch's gains, which have their size already.
using Precoder = std::function<void(PrecoderBatch&)>;

/// A Precoder by Gauss-Jordan elimination on the calling thread. It shares nothing with the kernel that solves use.
void precode_plainly(PrecoderBatch& batch);

/// Throws InputError unless each group has lines, all of them among this many, and none in two groups.
void validate(Vectoring const& vectoring, std::size_t lines);

/// The public zero_force(), on arguments that are valid.
std::vector<std::vector<int>> apply_zero_forcing(Problem& problem, ComplexChannel const& channel,
                                                 Vectoring const& vectoring, Precoder const& precoder);

}  // namespace tonewise
