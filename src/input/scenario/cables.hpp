#pragma once

#include <string>

#include "input/reading.hpp"
#include "plant/cable.hpp"

namespace tonewise::input {

inline constexpr std::size_t most_wires = 256;

/// From a name, a file or parameters.
plant::Cable read_cable(Field const& field, Reading& reading);

/// A file that read_cable takes.
std::string cable_yaml(plant::WireCable const& cable);

double read_size_m(Field const& millimetres);

/// Copper's unless it is given.
double read_conductivity(Section const& metal);

}  // namespace tonewise::input
