#include "cli/world.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "device/ranks.hpp"
#include "device/runtime.hpp"

#ifdef TONEWISE_MPI
#include <mpi.h>
#endif

namespace tonewise::cli {
namespace {

[[maybe_unused]] bool joined = false;
int world_rank = 0;

/// As the launchers of Open MPI, MPICH and Slurm tell it; 0 without one.
long launched_ranks() {
  char const* const wanted = std::getenv("TONEWISE_MPI");
  if (wanted != nullptr && std::string_view(wanted) == "OFF") return 0;
  for (char const* const name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (char const* const value = std::getenv(name)) return std::strtol(value, nullptr, 10);
  }
  return 0;
}

#ifdef TONEWISE_MPI
void bitwise_or(void* bytes, std::size_t count) {
  double const start = MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, bytes, static_cast<int>(count), MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  device::ranks().communication_s += MPI_Wtime() - start;
}

void swap_with_neighbours(void* below, void* above, std::size_t count) {
  device::Ranks const& ranks = device::ranks();
  double const start = MPI_Wtime();
  // Even ranks look up first and odd ones down, so that all pairs meet at once.
  for (bool const up : {ranks.rank % 2 == 0, ranks.rank % 2 != 0}) {
    int const other = ranks.rank + (up ? 1 : -1);
    if (other < 0 || other == ranks.size) continue;
    MPI_Sendrecv_replace(up ? above : below, static_cast<int>(count), MPI_BYTE, other, 0, other, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
  }
  ranks.communication_s += MPI_Wtime() - start;
}
#endif

}  // namespace

void join_world() {
  if (launched_ranks() <= 1) return;
#ifdef TONEWISE_MPI
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  joined = true;
  device::Ranks const& ranks = device::ranks();
  MPI_Comm_rank(MPI_COMM_WORLD, &ranks.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks.size);
  world_rank = ranks.rank;
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &ranks.rank_on_host);
  MPI_Comm_size(host, &ranks.ranks_on_host);
  MPI_Comm_free(&host);
  ranks.bitwise_or = bitwise_or;
  ranks.swap_with_neighbours = swap_with_neighbours;
  if (ranks.size == 1)
    throw InputError(
        "several tasks were started, but MPI sees only one: use mpirun, or srun --mpi=pmix. For tasks that are to run "
        "apart, set TONEWISE_MPI=OFF");
#else
  throw InputError(
      "several ranks were started, but this build has no MPI: install Open MPI and build again. For tasks that are to "
      "run apart, set TONEWISE_MPI=OFF");
#endif
}

bool is_leader() { return world_rank == 0; }

void log_ranks() {
  device::Ranks const& ranks = device::ranks();
  if (ranks.size == 1) return;
  std::array<char, 128> host{};
  gethostname(host.data(), host.size() - 1);
  std::vector<std::array<char, 256>> lines(ranks.size);
  fmt::format_to_n(lines[ranks.rank].data(), 255, "rank {} of {} on {}: {}", ranks.rank, ranks.size, host.data(),
                   device::describe_device());
  ranks.combine(lines);
  for (std::size_t i = 0; i < lines.size() && is_leader(); ++i) fmt::print(stderr, "tonewise: {}\n", lines[i].data());
}

int leave_world(int status) {
#ifdef TONEWISE_MPI
  if (joined) MPI_Finalize();
#endif
  return is_leader() ? status : 0;
}

int fail_world(char const* message, ExitStatus status) {
  // The others may be waiting in any collective call, so they cannot be asked. The lowest rank that has failed speaks
  // first, and its abort ends those that wait here.
  if (!is_leader()) std::this_thread::sleep_for(std::chrono::milliseconds(3000 + 500 * std::min(world_rank, 20)));
  std::string const who = is_leader() ? "" : "rank " + std::to_string(world_rank) + ": ";
  static_cast<void>(std::fprintf(stderr, "tonewise: %s%s\n", who.c_str(), message));
#ifdef TONEWISE_MPI
  if (joined) MPI_Abort(MPI_COMM_WORLD, status);
#endif
  return status;
}

}  // namespace tonewise::cli
