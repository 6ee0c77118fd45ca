#pragma once

#include "field/poisson.hpp"
#include "input/reading.hpp"

namespace tonewise::input {

/// The input of `poisson`.
struct BoxFile {
  field::Box box;
  std::vector<int> axes;  ///< Those of the box that are the file's x, y and, in 3-D, z.
  field::PlaneValues source;
  field::PlaneValues exact;  ///< Where the source is made from a known potential.
  field::Settings settings;
  Reading reading;
  Node document;  ///< With its defaults filled in.

  std::vector<std::size_t> shape() const;
};

/// Throws InputError for anything wrong, a grid that the memory cannot hold included.
BoxFile read_box_file(Node document, fs::path const& path, device::Ranks const& ranks);

/// The `solver` key of `poisson` and of `cable`.
field::Settings read_field_settings(Field const& field);

inline constexpr int most_axis_nodes = 1 << 20;

}  // namespace tonewise::input
