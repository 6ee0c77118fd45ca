#pragma once

// One scenario can describe both directions. Each is then a problem of its own.

#include <optional>

#include "input/reading.hpp"
#include "plant/binder.hpp"

namespace tonewise::input {

inline char const* name_of(plant::Direction direction) { return direction == plant::Direction::down ? "down" : "up"; }

bool has_both_directions(Node const& document);

/// Replaces each value of the form {down: ..., up: ...} within this one by that direction's, and removes a key that has
/// none for it. Returns whether there was any.
bool keep_direction(Field const& field, plant::Direction direction);

/// Throws InputError if a line or a tier of this list has one target, which could be for either direction.
void require_directed_targets(Field const& list);

}  // namespace tonewise::input
