#include "cli/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string_view>

namespace tonewise::cli {
namespace {

bool is_set(char const* variable) { return std::getenv(variable) != nullptr; }

int number_in(char const* variable) {
  char const* const value = std::getenv(variable);
  return value == nullptr ? 0 : static_cast<int>(std::strtol(value, nullptr, 10));
}

device::Ranks ranks_in(char const* rank_variable, char const* size_variable) {
  int const size = number_in(size_variable);
  return size > 1 ? device::Ranks{std::max(number_in(rank_variable), 0), size} : device::Ranks{};
}

bool is_slurms_own_task() { return number_in("SLURM_TASK_PID") == getpid(); }

/// The shell of `srun --pty` or `salloc` is task 0 of a step, and hands that step's variables to every program. The
/// tasks of a further srun inherit them too, but have no terminal.
bool is_in_slurm_shell() {
  if (!is_set("SLURM_STEP_NUM_TASKS") || is_slurms_own_task() || number_in("SLURM_PROCID") > 0) return false;
  return !ranks_can_meet() || (is_set("SLURM_PTY_PORT") && std::ifstream("/dev/tty").is_open());
}

}  // namespace

device::Ranks launched_ranks() {
  char const* const wanted = std::getenv("TONEWISE_MPI");
  if (wanted != nullptr && std::string_view(wanted) == "OFF") return {};
  if (is_set("OMPI_COMM_WORLD_SIZE")) return ranks_in("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
  if (is_in_slurm_shell()) return {};
  if (is_set("PMI_SIZE")) return ranks_in("PMI_RANK", "PMI_SIZE");
  return ranks_in("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
}

bool ranks_can_meet() {
  // An MPI that links Slurm's own PMI library needs none of these variables.
  return is_set("OMPI_COMM_WORLD_SIZE") || is_set("PMI_SIZE") || is_set("PMIX_RANK") || is_slurms_own_task();
}

}  // namespace tonewise::cli
