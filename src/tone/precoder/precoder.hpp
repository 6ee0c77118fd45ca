#pragma once

#include "device/context.hpp"
#include "problem/zero_forcing.hpp"

namespace tonewise::tone {

/// A Precoder that works in batches on the context's device. It keeps its device memory from one batch to the next.
Precoder device_precoder(device::Context const& context);

}  // namespace tonewise::tone
