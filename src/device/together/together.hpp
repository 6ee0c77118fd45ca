#pragma once

#include <cstddef>
#include <functional>

#include "device/context.hpp"

namespace tonewise::device {

/// How many small solves fill the device, if none needs more than `bytes_each` of its memory.
int solves_at_once(std::size_t bytes_each);

using SolveBody = std::function<void(int index, Context const& own)>;

/// Calls `body` for each index below `count`, on several threads, so that independent solves share launches. A CPU runs
/// them all within one launch, each on one of its threads. On a GPU each has a host thread, and calls of the same
/// kernel are merged. No result depends on either.
///
/// A body must reach the device only through its own context, which is for this rank alone and has no hook but
/// `cancelled`. The caller's `on_progress` and `cancelled` are called often, and only on the calling thread. A body
/// that throws does not disturb the others, and the first exception is thrown again once they have all ended.
void run_together(Context const& context, int count, SolveBody const& body);

}  // namespace tonewise::device
