#pragma once

// What mpirun, mpiexec and Slurm's srun say of a process in its environment. Reading it starts nothing.

#include "device/ranks.hpp"

namespace tonewise::cli {

/// This process's rank and the number of ranks, not yet connected. It is alone without a launcher, under
/// TONEWISE_MPI=OFF, and when it was typed into a shell that srun started.
device::Ranks launched_ranks();

/// Whether the launcher offers MPI a way to find the other ranks. Without one, MPI's start-up kills the process.
bool ranks_can_meet();

}  // namespace tonewise::cli
