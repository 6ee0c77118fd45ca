#include "input/scenario/loops.hpp"

#include <fmt/format.h>

#include <cmath>

#include "input/scenario/cables.hpp"

namespace tonewise::input {

int CableShelf::add(Field const& field) {
  plant::Cable const cable = read_cable(field, reading_);
  auto const [entry, is_new] =
      known_.emplace(formats::to_yaml(Node::of_map({{"cable", field.node()}})), cables_.size());
  if (is_new) cables_.push_back(cable);
  return entry->second;
}

std::vector<Field> path_items(Field const& field) {
  return field.items("[{length_m: 200}, {tap_m: 50}, {length_m: 100}], of at most 256 parts", 1, 256);
}

plant::Segment read_segment(Section const& keys, int cable) {
  bool const tap = keys.has("tap_m");
  if (tap == keys.has("length_m")) keys.field().fail("needs either length_m or tap_m");
  return {cable, keys.need(tap ? "tap_m" : "length_m").positive(most_length_m), tap};
}

plant::Path read_path(Field const& field, int cable, CableShelf& shelf) {
  plant::Path path;
  bool reaches = false;
  for (Field const& item : path_items(field)) {
    Section const keys(item, {"length_m", "tap_m", "cable"});
    auto const own_cable = keys.find("cable");
    path.push_back(read_segment(keys, own_cable ? shelf.add(*own_cable) : cable));
    reaches = reaches || !path.back().tap;
  }
  if (!reaches) field.fail("needs a section with a length_m");
  return path;
}

plant::Loop read_loop(Section const& line, int cable, CableShelf& shelf) {
  plant::Loop loop;
  loop.from_m = line.get("from_m", 0).number(0, most_length_m);
  if (auto const layout = line.find("loop")) {
    loop.path = read_path(*layout, cable, shelf);
    loop.to_m = loop.from_m;
    for (auto const& segment : loop.path) loop.to_m += segment.tap ? 0 : segment.length_m;
    Field const end = line.get("to_m", loop.to_m);
    constexpr double agreement_m = 1e-3;
    if (std::abs(end.number(0, HUGE_VAL) - loop.to_m) > agreement_m) {
      end.fail(fmt::format("disagrees with from_m and the loop's sections, which end at {}", loop.to_m));
    }
    return loop;
  }
  Field const end = line.need("to_m", "give the distance from the exchange at which the line ends, or a loop");
  loop.to_m = end.number(-most_length_m, most_length_m);
  if (loop.to_m <= loop.from_m) end.fail(fmt::format("must be greater than from_m ({})", loop.from_m));
  loop.path = {{cable, loop.to_m - loop.from_m}};
  return loop;
}

}  // namespace tonewise::input
