#include "input/scenario/channel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "device/memory.hpp"
#include "formats/arrays/array_files.hpp"
#include "plant/spectrum.hpp"
#include "problem/limits.hpp"

namespace tonewise::input {
namespace {

enum Axis : std::size_t { tone_axis, receiver_axis, transmitter_axis, draw_axis };

/// An array's extent and stride along each Axis. One that it lacks has extent 1.
struct Axes {
  std::array<std::size_t, 4> extent{1, 1, 1, 1};
  std::array<std::size_t, 4> stride{};

  std::size_t at(std::size_t k, std::size_t n, std::size_t m) const {
    return k * stride[0] + n * stride[1] + m * stride[2];
  }
};

Axes arrange(formats::Array const& array, std::vector<std::size_t> const& order) {
  Axes axes;
  std::vector<std::size_t> const strides = array.strides();
  for (std::size_t i = 0; i < std::min(order.size(), strides.size()); ++i) {
    axes.extent[order[i]] = array.shape[i];
    axes.stride[order[i]] = strides[i];
  }
  return axes;
}

/// In a cable, direct gains are mostly the strongest: the share of receivers for which that holds.
double direct_share(formats::Array const& array, Axes const& axes) {
  std::size_t strongest = 0;
  std::size_t const size = axes.extent[0];
  for (std::size_t i = 0; i < size * size; ++i) {
    bool leads = true;
    for (std::size_t m = 0; m < size; ++m) {
      leads = leads && (m == i % size || array.values[axes.at(i / size, i % size, m)] <
                                             array.values[axes.at(i / size, i % size, i % size)]);
    }
    strongest += leads ? 1 : 0;
  }
  return static_cast<double>(strongest) / static_cast<double>(size * size);
}

void question_cube(formats::Array const& array, Field const& file, Reading& reading) {
  std::string const cause = fmt::format(
      "has shape {}, which could have the tones first or last. Set channel.axes to [tone, receiver, transmitter] or "
      "[receiver, transmitter, tone]",
      formats::describe_shape(array.shape));
  double const first = direct_share(array, arrange(array, {tone_axis, receiver_axis, transmitter_axis}));
  double const last = direct_share(array, arrange(array, {receiver_axis, transmitter_axis, tone_axis}));
  if (last > 0.75 && last > first) file.fail(cause);
  reading.warnings.push_back(file.describe(cause + "; it is read as the former"));
}

Axes find_axes(formats::Array const& array, Section const& keys) {
  Field const file = keys.need("file");
  std::vector<std::size_t> order{tone_axis, receiver_axis, transmitter_axis};
  if (auto const given = keys.find("axes")) {
    order.clear();
    for (Field const& item : given->items("[receiver, transmitter, tone]", 2, 4)) {
      order.push_back(item.choice({"tone", "receiver", "transmitter", "draw"}));
      if (std::count(order.begin(), order.end(), order.back()) > 1) item.fail("is there twice");
    }
    if (std::count(order.begin(), order.end(), receiver_axis) +
            std::count(order.begin(), order.end(), transmitter_axis) <
        2) {
      given->fail("must name both receiver and transmitter");
    }
  }
  // MATLAB drops axes of extent 1 from the end.
  std::size_t const rank = array.shape.size();
  bool const rank_fits = rank == order.size() || (array.first_axis_fastest && rank == 2 && order.size() > 2) ||
                         (array.first_axis_fastest && rank == 3 && order.size() == 4);
  Axes const axes = arrange(array, order);
  if (!rank_fits || axes.extent[receiver_axis] != axes.extent[transmitter_axis]) {
    bool const tones_last = rank == 3 && array.shape[0] == array.shape[1];
    file.fail(fmt::format(
        "has shape {}, which is not {}", formats::describe_shape(array.shape),
        keys.has("axes") ? "what channel.axes says, with as many receivers as transmitters"
        : tones_last     ? "(tones, lines, lines). With the tones last, set channel.axes: [receiver, transmitter, tone]"
                         : "(tones, lines, lines). For another layout, name its axes in channel.axes"));
  }
  try {
    check_size(static_cast<std::int64_t>(axes.extent[tone_axis]),
               static_cast<std::int64_t>(axes.extent[receiver_axis]));
  } catch (InputError const& error) {
    file.fail(fmt::format("has shape {}: {}", formats::describe_shape(array.shape), error.what()));
  }
  return axes;
}

/// Whether the array's values are a channel's gains as they lie, so that they need no copy.
bool is_in_order(Axes const& axes) {
  std::size_t const lines = axes.extent[receiver_axis];
  return axes.extent[draw_axis] == 1 && axes.stride[0] == lines * lines && axes.stride[1] == lines &&
         axes.stride[2] == 1;
}

void require_room(formats::Array const& empty, Axes const& axes, Field const& file, formats::Phases phases) {
  std::size_t const doubles_each = phases == formats::Phases::kept ? 3 : 1;
  std::size_t const copies = doubles_each * (axes.extent[draw_axis] + (is_in_order(axes) ? 0 : 1));
  double const bytes =
      static_cast<double>(copies) * gain_bytes(static_cast<int>(axes.extent[tone_axis]), axes.extent[receiver_axis]);
  if (bytes < device::negligible_bytes) return;
  if (std::string const cause = device::memory_shortage(0, bytes, {}); !cause.empty()) {
    throw device::OutOfMemory(
        file.describe(fmt::format("has shape {}. Reading it {}", formats::describe_shape(empty.shape), cause)));
  }
}

[[noreturn]] void refuse_real_gains(Field const& file) {
  file.fail(
      "has real gains, which lack the phases that a precoder and --complex need. Save the complex channel in a "
      ".npy, .mat or .h5 file, or model vectoring with residual_db alone");
}

Channel read_array_channel(fs::path const& path, Section const& keys, GainUnits::Kind kind, Reading& reading,
                           formats::Phases phases) {
  Axes axes;
  formats::Array array = formats::read_array(path, {keys.find("variable"), "channel.variable", 3, phases},
                                             [&](formats::Array const& empty) {
                                               axes = find_axes(empty, keys);
                                               if (phases == formats::Phases::kept && !empty.complex)
                                                 refuse_real_gains(keys.need("file"));
                                               require_room(empty, axes, keys.need("file"), phases);
                                             });
  if (array.complex && kind != GainUnits::Kind::unstated && kind != GainUnits::Kind::amplitude) {
    keys.need("units").fail("cannot apply to complex values, which are amplitudes");
  }
  GainUnits const units(array.complex ? GainUnits::Kind::power : kind);
  if (!keys.has("axes") && axes.extent[0] == axes.extent[1] && axes.extent[0] > 1)
    question_cube(array, keys.need("file"), reading);
  std::size_t const lines = axes.extent[receiver_axis];
  auto const last_draw = static_cast<std::int64_t>(axes.extent[draw_axis]) - 1;
  std::size_t const draw = last_draw > 0 || keys.has("draw") ? keys.get("draw", 0).whole(0, last_draw) : 0;

  Channel channel{static_cast<int>(axes.extent[tone_axis]), static_cast<int>(lines), {}, {}};
  bool const in_order = is_in_order(axes);
  if (!in_order) channel.gains.resize(channel.tones * lines * lines);
  std::vector<double>& gains = in_order ? array.values : channel.gains;
  for (std::size_t i = 0; i < gains.size(); ++i) {
    std::size_t const k = i / lines / lines;
    std::size_t const place = axes.at(k, i / lines % lines, i % lines) + draw * axes.stride[draw_axis];
    double const value = array.values[place];
    if (!in_order && !array.amplitudes.empty()) channel.amplitudes.push_back(array.amplitudes[place]);
    std::optional<double> const gain = units.to_power(value);
    if (!gain) {
      keys.need("file").fail(fmt::format("has {} at tone {}, receiver {}, transmitter {} (counting from 0), which {}",
                                         value, k, i / lines % lines, i % lines, units.why_not(value)));
    }
    gains[i] = *gain;
  }
  if (in_order) channel.gains = std::move(array.values);
  if (in_order) channel.amplitudes = std::move(array.amplitudes);
  if (auto const name = keys.find("frequencies")) {
    channel.frequencies_hz = formats::read_array(path, {name}).values;
    if (channel.frequencies_hz.size() != axes.extent[tone_axis]) {
      name->fail(
          fmt::format("has {} values, and the channel has {} tones", channel.frequencies_hz.size(), channel.tones));
    }
  }
  return channel;
}

template <class Gain>
void transpose(std::vector<Gain>& gains, std::size_t lines) {
  for (std::size_t start = 0; start < gains.size(); start += lines * lines) {
    for (std::size_t n = 0; n < lines; ++n) {
      for (std::size_t m = 0; m < n; ++m) std::swap(gains[start + n * lines + m], gains[start + m * lines + n]);
    }
  }
}

void write_text(std::ostream& stream, Channel const& channel, std::vector<int> const& tone_labels) {
  std::ptrdiff_t const width = static_cast<std::ptrdiff_t>(channel.lines) * channel.lines;
  stream << "# tone, then the power gains: receiver 0 from transmitters 0, 1, ..., then receiver 1, ...\n";
  for (int k = 0; k < channel.tones; ++k) {
    auto const row = channel.gains.begin() + k * width;
    stream << fmt::format("{},{}\n", tone_labels[k], fmt::join(row, row + width, ","));
  }
}

}  // namespace

double gain_bytes(int tones, std::size_t lines) { return static_cast<double>(sizeof(double) * tones * lines * lines); }

std::optional<double> GainUnits::to_power(double value) const {
  double gain = value + 0.0;
  if (kind_ == Kind::amplitude) gain = value < 0 ? -1 : value * value;
  if (kind_ == Kind::db || kind_ == Kind::loss_db) gain = plant::ratio_of_db(kind_ == Kind::db ? value : -value);
  return gain >= 0 && gain <= most_gain ? std::optional(gain) : std::nullopt;
}

std::string GainUnits::why_not(double value) const {
  if (!std::isfinite(value)) return "is not a finite number";
  if (value < 0 && kind_ != Kind::loss_db) return "is a negative gain. If the values are in dB, set channel.units: db";
  return fmt::format("is a power gain past the limit of {}", most_gain);
}

Channel read_channel(Field const& field, Reading& reading, formats::Phases phases) {
  Section const keys(field, {"file", "units", "order", "axes", "variable", "frequencies", "layout", "draw"});
  fs::path const path = reading.locate(keys.need("file"));
  auto kind = GainUnits::Kind::unstated;
  if (auto const units = keys.find("units"))
    kind = GainUnits::Kind(1 + units->choice({"power", "amplitude", "db", "loss-db"}));
  bool const binary = formats::is_array_file(path);
  for (char const* const key : binary ? std::vector{"layout"} : std::vector{"axes", "variable", "draw"}) {
    if (keys.has(key))
      keys.need(key).fail(binary ? "applies only to delimited text" : "does not apply to delimited text");
  }
  Channel channel;
  if (binary) {
    channel = read_array_channel(path, keys, kind, reading, phases);
  } else {
    if (phases == formats::Phases::kept) refuse_real_gains(keys.need("file"));
    TextChannelRules rules{GainUnits(kind)};
    if (auto const layout = keys.find("layout")) rules.layout = TextLayout(1 + layout->choice({"wide", "long"}));
    if (auto const column = keys.find("frequencies")) rules.frequency_column = column->text();
    std::ifstream stream = open_input(path);
    channel = read_text_channel(stream, path.string(), rules, reading.warnings);
  }
  if (keys.get("order", "receiver-first").choice({"receiver-first", "transmitter-first"}) == 1) {
    if (keys.has("axes")) keys.need("order").fail("cannot be given with channel.axes, which settles the order");
    transpose(channel.gains, channel.lines);
    transpose(channel.amplitudes, channel.lines);
  }
  bool const all_amplify =
      std::all_of(channel.gains.begin(), channel.gains.end(), [](double gain) { return gain > 1; });
  if (all_amplify && (kind == GainUnits::Kind::unstated || kind == GainUnits::Kind::db)) {
    keys.need("file").fail(
        "has only gains above 1, which no cable has. If they are losses in dB, set channel.units: "
        "loss-db; if they are meant, set channel.units: power");
  }
  return channel;
}

void scale_gains(Channel& channel, std::vector<double> const& shares) {
  for (std::size_t i = 0; i < channel.gains.size(); ++i) channel.gains[i] *= shares[i % shares.size()];
  for (std::size_t i = 0; i < channel.amplitudes.size(); ++i)
    channel.amplitudes[i] *= std::sqrt(shares[i % shares.size()]);
}

void write_channel(fs::path const& path, Channel const& channel, std::vector<int> const& tone_labels) {
  std::string const extension = extension_of(path);
  StagedFiles files;
  bool const complex = !channel.amplitudes.empty();
  if (extension == ".csv" || extension == ".txt") {
    if (complex) throw InputError(path.string() + ": complex gains need a name that ends in .npy, .h5 or .mat");
    std::ofstream stream(files.stage(path), std::ios::binary);
    write_text(stream, channel, tone_labels);
    finish_writing(stream, path);
  } else {
    auto const lines = static_cast<std::size_t>(channel.lines);
    auto const* const parts = reinterpret_cast<double const*>(channel.amplitudes.data());
    std::vector<double> const pairs(parts, parts + 2 * channel.amplitudes.size());
    formats::write_arrays(
        path, files,
        {{"H", {static_cast<std::size_t>(channel.tones), lines, lines}, complex ? pairs : channel.gains, complex},
         {"f", {channel.frequencies_hz.size()}, channel.frequencies_hz}});
  }
  files.commit();
}

}  // namespace tonewise::input
