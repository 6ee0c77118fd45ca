#pragma once

#include <optional>
#include <string>

#include "formats/yaml/node.hpp"

namespace tonewise::report {

/// Indented, with a final newline. Numbers round-trip a double, and those that are not finite become null.
std::string to_json(formats::Node const& root);

template <class Whole>
formats::Node count(Whole value) {
  return formats::Node::of_number(static_cast<double>(value));
}

inline formats::Node numbers(std::vector<double> const& values) {
  formats::Node list = formats::Node::of_list({});
  for (double const value : values) list.children.push_back(formats::Node::of_number(value));
  return list;
}

inline formats::Node number_or_null(std::optional<double> value) {
  return value ? formats::Node::of_number(*value) : formats::Node();
}

}  // namespace tonewise::report
