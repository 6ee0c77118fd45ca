#pragma once

#include <optional>
#include <string>

#include "io/node.hpp"

namespace tonewise::io {

/// Indented, with a final newline. Numbers round-trip a double, and those that are not finite become null.
std::string to_json(Node const& root);

template <class Whole>
Node count(Whole value) {
  return Node::of_number(static_cast<double>(value));
}

inline Node number_or_null(std::optional<double> value) { return value ? Node::of_number(*value) : Node(); }

}  // namespace tonewise::io
