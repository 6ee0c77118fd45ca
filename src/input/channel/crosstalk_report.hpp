#pragma once

#include "input/reading.hpp"
#include "plant/binder.hpp"
#include "plant/spectrum.hpp"

namespace tonewise::input {

/// One disturber's crosstalk on each tone, relative to the victim's direct gain, from G.fast's Xlog or VDSL2's Xlin.
/// `document` is TR-355's state data in JSON or YAML, with the report at any depth. The two lines are left for the
/// caller.
plant::Measurement read_crosstalk_report(Field const& document, plant::ToneGrid const& grid,
                                         plant::Direction direction);

}  // namespace tonewise::input
