#include "formats/arrays/array_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::formats {
namespace {

enum class Format { text, npy, mat, mat_hdf5, hdf5 };

Format format_by_name(fs::path const& path) {
  std::string const extension = extension_of(path);
  if (extension == ".npy") return Format::npy;
  if (extension == ".mat") return Format::mat;
  return extension == ".h5" || extension == ".hdf5" || extension == ".hdf" ? Format::hdf5 : Format::text;
}

Format format_of(fs::path const& path) {
  std::string start(520, '\0');
  open_input(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  auto const has = [&](std::size_t at, std::string_view mark) { return start.compare(at, mark.size(), mark) == 0; };
  if (has(0, "PK\3\4")) {
    throw InputError(path.string() +
                     ": this is a zip archive. Save a spreadsheet as CSV, and an .npz file's array with numpy.save");
  }
  if (has(0, "\x93NUMPY")) return Format::npy;
  if (has(512, "\x89HDF") && (has(0, "MATLAB") || format_by_name(path) == Format::mat)) return Format::mat_hdf5;
  if (has(0, "\x89HDF")) return Format::hdf5;
  return has(0, "MATLAB 5") ? Format::mat : format_by_name(path);
}

}  // namespace

bool is_array_file(fs::path const& path) { return format_of(path) != Format::text; }

std::string ArrayChoice::among(std::vector<Listed> const& arrays, fs::path const& path) const {
  if (arrays.empty()) throw InputError(path.string() + ": the file holds no plain array of numbers");
  std::vector<std::string_view> names;
  std::vector<std::string_view> likely;
  std::vector<std::string> listed;
  for (auto const& [name, rank] : arrays) {
    names.emplace_back(name);
    if (rank >= usual_rank || arrays.size() == 1) likely.emplace_back(name);
    if (listed.size() < 20) listed.push_back(shown(name));
  }
  if (variable) {
    std::string wanted = variable->text().substr(variable->text().front() == '/' ? 1 : 0);
    if (std::find(names.begin(), names.end(), wanted) != names.end()) return wanted;
    variable->fail(fmt::format("is not among the arrays of {}, which are {}", path.string(), fmt::join(listed, ", ")));
  }
  if (likely.size() == 1) return std::string(likely.front());
  throw InputError(
      fmt::format("{}: the file holds the arrays {}: {}", path.string(), fmt::join(listed, ", "),
                  key.empty() ? "save the one that is meant on its own" : "name the one that is meant in " + key));
}

Array read_array(fs::path const& path, ArrayChoice const& choice, ShapeCheck const& check) {
  Format const format = format_of(path);
  if (format == Format::mat) return read_mat(path, choice, check);
  if (format == Format::hdf5) return read_hdf5(path, choice, check);
  if (format == Format::mat_hdf5) {
    // MATLAB stores an array as the HDF5 array with its axes reversed.
    auto const as_matlab = [](Array array) {
      std::reverse(array.shape.begin(), array.shape.end());
      array.first_axis_fastest = true;
      return array;
    };
    return as_matlab(read_hdf5(path, choice, [&](Array const& array) {
      if (check) check(as_matlab(array));
    }));
  }
  if (choice.variable) choice.variable->fail("does not apply to a .npy file, which holds one array");
  std::ifstream stream = open_input(path);
  return read_npy(stream, path.string(), check, choice.phases);
}

void check_stored(double bytes, double stored_bytes, Array const& array, fs::path const& path) {
  constexpr double best_compression = 1100;  // Deflate's limit is 1032.
  if (bytes > best_compression * stored_bytes) {
    throw InputError(
        fmt::format("{}: the file is truncated or was never filled: it is too small for an array of shape {}",
                    path.string(), describe_shape(array.shape)));
  }
}

void write_arrays(fs::path const& path, StagedFiles& files, std::vector<NamedArray> const& arrays) {
  Format const format = format_by_name(path);
  if (format == Format::text) throw InputError(path.string() + ": the name must end in .npy, .csv, .h5 or .mat");
  if (format == Format::npy) {
    std::ofstream stream(files.stage(path), std::ios::binary);
    write_npy(stream, arrays.front());
    finish_writing(stream, path);
  } else if (!(format == Format::mat ? write_mat : write_hdf5)(files.stage(path), arrays)) {
    throw std::runtime_error(path.string() + ": cannot be written; the disk may be full");
  }
}

}  // namespace tonewise::formats
