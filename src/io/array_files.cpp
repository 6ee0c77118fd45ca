#include "io/array_files.hpp"

#include "tonewise/problem.hpp"

namespace tonewise::io {

bool is_array_file(fs::path const& path) { return extension_of(path) == ".npy"; }

Array read_array(fs::path const& path, std::optional<Field> const& variable, std::string const& /*key*/,
                 std::size_t /*least_rank*/) {
  if (variable) variable->fail("does not apply to a .npy file, which holds one array");
  std::ifstream stream = open_input(path);
  return read_npy(stream, path.string());
}

void write_arrays(fs::path const& path, StagedFiles& files, std::vector<NamedArray> const& arrays) {
  if (!is_array_file(path)) throw InputError(path.string() + ": the name must end in .npy or .csv");
  std::ofstream stream(files.stage(path), std::ios::binary);
  write_npy(stream, arrays.front().shape, arrays.front().values);
  finish_writing(stream, path);
}

}  // namespace tonewise::io
