#pragma once

#include <map>
#include <string>
#include <vector>

#include "device/ranks.hpp"

namespace tonewise::device {

/// The --kokkos- options, and the variables that stand for some of them. They are checked here, because one version of
/// Kokkos ignores a mistake that another aborts on. An option overrides its variable.
class KokkosOptions {
 public:
  /// Throws InputError for an unknown option or a bad value.
  explicit KokkosOptions(std::vector<std::string> const& arguments);

  /// The same for the arguments alone.
  static void check(std::vector<std::string> const& arguments);

  static std::string help();

  /// Has the ranks on a host take its GPUs in turn, unless the user has chosen. Throws InputError if that GPU is
  /// absent.
  void choose_gpu(int gpus, Ranks const& ranks);

  /// The program's name and the options, as the Kokkos with this KOKKOS_VERSION spells them.
  std::vector<std::string> command_line(int kokkos_version) const;

  /// Takes the variables that options override out of the environment, where Kokkos 3 would refuse them.
  void clear_overridden_variables() const;

 private:
  struct Setting {
    std::string value;   ///< With its equals sign, or empty.
    std::string source;  ///< The option or variable that gave it.
  };

  std::map<std::string, Setting> settings_;  ///< By the option's name.
};

/// As Kokkos names its releases: 3.4.01 and 4.7.01, but 5.0.2.
std::string spell_kokkos_version(int kokkos_version);

/// Whether TONEWISE_REQUIRE_GPU forbids running on a CPU, and skipping a test for want of a GPU.
bool gpu_is_required();

}  // namespace tonewise::device
