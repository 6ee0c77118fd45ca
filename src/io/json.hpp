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

inline Node numbers(std::vector<double> const& values) {
  Node list = Node::of_list({});
  for (double const value : values) list.children.push_back(Node::of_number(value));
  return list;
}

inline Node number_or_null(std::optional<double> value) { return value ? Node::of_number(*value) : Node(); }

}  // namespace tonewise::io
