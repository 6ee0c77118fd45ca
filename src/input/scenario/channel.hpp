#pragma once

#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "formats/arrays/array.hpp"
#include "input/reading.hpp"

namespace tonewise::input {

struct Channel {
  int tones = 0;
  int lines = 0;
  std::vector<double> gains;                       ///< Linear power gains (tone, receiver, transmitter).
  std::vector<double> frequencies_hz;              ///< Empty unless the scenario asks for the file's.
  std::vector<std::complex<double>> amplitudes{};  ///< The complex gains, if the phases are kept.
};

/// The memory of the gains among this many lines.
double gain_bytes(int tones, std::size_t lines);

/// Reads the file that a scenario's `channel` names. If its phases are to be kept, it must have them.
Channel read_channel(Field const& field, Reading& reading, formats::Phases phases);

/// Multiplies each tone's power gains by these shares, and leaves their phases.
void scale_gains(Channel& channel, std::vector<double> const& shares);

/// In the format of the extension. `tone_labels` go in the first column of delimited text. A channel
/// that has amplitudes is written as complex numbers.
void write_channel(fs::path const& path, Channel const& channel, std::vector<int> const& tone_labels);

/// Turns the values of a channel file into power gains, and refuses those that cannot be.
class GainUnits {
 public:
  enum class Kind { unstated, power, amplitude, db, loss_db };

  explicit GainUnits(Kind kind) : kind_(kind) {}

  /// None if the value cannot be a gain; why_not() then gives the cause.
  std::optional<double> to_power(double value) const;
  std::string why_not(double value) const;

 private:
  Kind kind_;
};

/// How delimited text holds a channel: a row per tone, or a row per gain.
enum class TextLayout { unstated, wide, tall };

struct TextChannelRules {
  GainUnits units;
  TextLayout layout = TextLayout::unstated;
  std::string frequency_column{};  ///< A heading, or empty.
};

Channel read_text_channel(std::istream& stream, std::string const& name, TextChannelRules const& rules,
                          std::vector<std::string>& warnings);

}  // namespace tonewise::input
