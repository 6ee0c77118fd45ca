#pragma once

#include "cli/command.hpp"

namespace tonewise::cli {

/// Sets device::ranks() if an MPI launcher started this process. Otherwise MPI is never touched, and no daemon starts.
void join_world();

/// Whether this is the rank that prints and writes.
bool is_leader();

/// Says on stderr where each rank runs. Every rank must call it.
void log_ranks();

/// Returns the process's exit status.
int leave_world(int status);

/// Prints the message, once if several ranks fail alike, and ends every rank. Returns only without MPI.
int fail_world(char const* message, ExitStatus status);

}  // namespace tonewise::cli
