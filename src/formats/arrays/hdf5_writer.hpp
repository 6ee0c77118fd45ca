#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace tonewise::formats {

/// Writes an HDF5 file's datasets in pieces. A failure at any step shows in finish().
class Hdf5Writer {
 public:
  enum class Type { float64, float32, int64, int8, complex128 };

  explicit Hdf5Writer(fs::path const& path);
  ~Hdf5Writer() { finish(); }
  Hdf5Writer(Hdf5Writer const&) = delete;
  Hdf5Writer& operator=(Hdf5Writer const&) = delete;

  std::size_t add(std::string const& name, std::vector<std::size_t> const& shape, Type type = Type::float64);
  /// Whole slices along the first axis, from `first` on. A complex number is two values.
  void write(std::size_t dataset, std::size_t first, std::vector<double> const& values);
  bool finish();

 private:
  std::int64_t file_;
  std::vector<std::int64_t> datasets_;
  bool fine_;
};

}  // namespace tonewise::formats
