#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <array>
#include <utility>

#include "formats/arrays/array_files.hpp"
#include "formats/arrays/hdf5_writer.hpp"
#include "support/words.hpp"
#include "tonewise/problem.hpp"

namespace tonewise::formats {
namespace {

/// Any HDF5 identifier. After a failed call it is negative, and every later call on it fails in turn.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  Handle(Handle const&) = delete;
  Handle& operator=(Handle const&) = delete;

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// Errors are reported by return value here, and locks fail on the network file systems of many clusters.
hid_t quiet_access() {
  H5dont_atexit();  // Its exit handler crashes on a file that could not be closed.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  hid_t const access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, /*use_file_locking=*/false, /*ignore_when_disabled=*/true);
  return access;
}

/// The names of a complex type's parts, as h5py, MATLAB and Julia write them.
std::optional<std::array<char const*, 2>> complex_parts(hid_t type) {
  if (H5Tget_class(type) != H5T_COMPOUND || H5Tget_nmembers(type) != 2) return {};
  for (auto const& parts : {std::array{"r", "i"}, std::array{"real", "imag"}, std::array{"re", "im"}}) {
    if (H5Tget_member_index(type, parts[0]) >= 0 && H5Tget_member_index(type, parts[1]) >= 0) return parts;
  }
  return {};
}

/// A complex type of two doubles with these names, which the caller must close.
hid_t complex_type(std::array<char const*, 2> const& parts) {
  hid_t const type = H5Tcreate(H5T_COMPOUND, 2 * sizeof(double));
  for (std::size_t i = 0; i < parts.size(); ++i) H5Tinsert(type, parts.at(i), i * sizeof(double), H5T_NATIVE_DOUBLE);
  return type;
}

/// Links into other files are not followed.
herr_t list_array(hid_t file, char const* name, H5L_info_t const* link, void* listed) {
  if (link->type != H5L_TYPE_HARD || name[0] == '#') return 0;
  Handle const dataset(H5Dopen2(file, name, H5P_DEFAULT));
  Handle const type(H5Dget_type(dataset));
  int const rank = H5Sget_simple_extent_ndims(Handle(H5Dget_space(dataset)));
  if (rank > 0 && (H5Tget_class(type) == H5T_FLOAT || H5Tget_class(type) == H5T_INTEGER || complex_parts(type))) {
    static_cast<std::vector<ArrayChoice::Listed>*>(listed)->push_back({name, static_cast<std::size_t>(rank)});
  }
  return 0;
}

}  // namespace

Array read_hdf5(fs::path const& path, ArrayChoice const& choice, ShapeCheck const& check) {
  Handle const file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, Handle(quiet_access())));
  std::vector<ArrayChoice::Listed> listed;
  if (file < 0 || H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_array, &listed) < 0) {
    throw InputError(path.string() + ": the file is truncated, damaged or not HDF5");
  }
  std::string const name = choice.among(listed, path);
  Handle const dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  Handle const space(H5Dget_space(dataset));
  Handle const type(H5Dget_type(dataset));
  std::vector<hsize_t> extents(std::max(H5Sget_simple_extent_ndims(space), 0));
  H5Sget_simple_extent_dims(space, extents.data(), nullptr);
  auto const parts = complex_parts(type);
  Array array;
  array.shape.assign(extents.begin(), extents.end());
  array.complex = parts.has_value();
  std::size_t const count = checked_count(array, path.string());
  Handle const layout(H5Dget_create_plist(dataset));
  if (H5Pget_external_count(layout) > 0 || H5Pget_layout(layout) == H5D_VIRTUAL) {
    throw InputError(
        fmt::format("{}: the array {} is stored in other files: save it in this one", path.string(), shown(name)));
  }
  check_stored(static_cast<double>(count * H5Tget_size(type)),
               static_cast<double>(std::min<std::uintmax_t>(H5Dget_storage_size(dataset), fs::file_size(path))), array,
               path);
  if (check) check(array);

  Handle const wanted(parts ? complex_type(*parts) : H5Tcopy(H5T_NATIVE_DOUBLE));
  array.values.resize(parts ? 2 * count : count);
  if (H5Dread(dataset, wanted, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.values.data()) < 0) {
    throw InputError(fmt::format("{}: the array {} is damaged, or compressed by a filter other than gzip",
                                 path.string(), shown(name)));
  }
  if (!parts) return array;
  std::vector<double> const pairs = std::exchange(array.values, {});
  array.reserve(count, choice.phases);
  for (std::size_t i = 0; i < count; ++i) array.append(pairs[2 * i], pairs[2 * i + 1], choice.phases);
  return array;
}

Hdf5Writer::Hdf5Writer(fs::path const& path)
    : file_(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, Handle(quiet_access()))), fine_(file_ >= 0) {}

std::size_t Hdf5Writer::add(std::string const& name, std::vector<std::size_t> const& shape, Type type) {
  std::vector<hsize_t> const extents(shape.begin(), shape.end());
  Handle const space(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
  Handle const as_h5py(complex_type({"r", "i"}));
  hid_t const stored = std::array<hid_t, 5>{H5T_IEEE_F64LE, H5T_IEEE_F32LE, H5T_STD_I64LE, H5T_STD_I8LE, as_h5py}.at(
      static_cast<int>(type));
  datasets_.push_back(H5Dcreate2(file_, name.c_str(), stored, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  return datasets_.size() - 1;
}

void Hdf5Writer::write(std::size_t dataset, std::size_t first, std::vector<double> const& values) {
  if (values.empty() || !fine_) return;
  Handle const space(H5Dget_space(datasets_[dataset]));
  std::array<hsize_t, H5S_MAX_RANK> count{};
  std::array<hsize_t, H5S_MAX_RANK> const start{first};
  int const rank = H5Sget_simple_extent_dims(space, count.data(), nullptr);
  Handle const stored(H5Dget_type(datasets_[dataset]));
  bool const complex = H5Tget_class(stored) == H5T_COMPOUND;
  count[0] = values.size() / (complex ? 2 : 1);
  for (int axis = 1; axis < rank; ++axis) count[0] /= count[axis];
  fine_ = H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr) >= 0 &&
          H5Dwrite(datasets_[dataset], complex ? stored : H5T_NATIVE_DOUBLE,
                   Handle(H5Screate_simple(rank, count.data(), nullptr)), space, H5P_DEFAULT, values.data()) >= 0;
}

bool Hdf5Writer::finish() {
  for (hid_t const dataset : std::exchange(datasets_, {})) fine_ = H5Dclose(dataset) >= 0 && fine_;
  if (file_ >= 0) fine_ = H5Fclose(std::exchange(file_, -1)) >= 0 && fine_;
  return fine_;
}

bool write_hdf5(fs::path const& path, std::vector<NamedArray> const& arrays) {
  Hdf5Writer writer(path);
  for (auto const& [name, shape, values, complex] : arrays)
    writer.write(writer.add(name, shape, complex ? Hdf5Writer::Type::complex128 : Hdf5Writer::Type::float64), 0,
                 values);
  return writer.finish();
}

}  // namespace tonewise::formats
