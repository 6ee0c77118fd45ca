#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <ostream>
#include <string>
#include <vector>

namespace tonewise::formats {

/// Numbers from a binary file, in the file's own order.
struct Array {
  std::vector<std::size_t> shape;
  bool first_axis_fastest = false;  ///< Fortran's and MATLAB's order.
  bool complex = false;             ///< Then each value is the squared magnitude.
  std::vector<double> values;

  /// How far apart, in `values`, neighbours along each axis are.
  std::vector<std::size_t> strides() const;
};

std::string describe_shape(std::vector<std::size_t> const& shape);

/// Sees an array before it has its values, and throws if its shape will not do. May be empty. The file is known to be
/// large enough by then, so a truncated one is never taken for a lack of memory.
using ShapeCheck = std::function<void(Array const&)>;

/// The number of values. Throws InputError, naming the file, if that is past the limit. Call it before allocating.
std::size_t checked_count(Array const& array, std::string const& name);

inline double squared_magnitude(double real, double imaginary) { return real * real + imaginary * imaginary; }

/// NumPy's format, versions 1 to 3: real, complex or whole numbers, in either byte order and either array order.
Array read_npy(std::istream& stream, std::string const& name, ShapeCheck const& check = {});
void write_npy(std::ostream& stream, std::vector<std::size_t> const& shape, std::vector<double> const& values);

}  // namespace tonewise::formats
