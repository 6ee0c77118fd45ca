#include "io/loops.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tonewise::io {
namespace {

// The limits are wide, and there to catch µH and nF that were not converted.
constexpr double most_h_per_km = 0.1;
constexpr double most_f_per_km = 1e-4;

plant::Cable read_rlcg(Field const& field) {
  Section const keys(field, {"model", "r0_ohm_per_km", "a", "l0_h_per_km", "l_inf_h_per_km", "fm_hz", "b",
                             "c_inf_f_per_km", "c0_f_per_km", "ce", "g0_s_per_km", "ge"});
  return plant::RlcgCable{keys.need("r0_ohm_per_km").number(0, 1e6),
                          keys.need("a").number(0, 1e6),
                          keys.need("l0_h_per_km").number(1e-12, most_h_per_km),
                          keys.need("l_inf_h_per_km").number(1e-12, most_h_per_km),
                          keys.need("fm_hz").number(1, 1e12),
                          keys.need("b").number(0, 10),
                          keys.need("c_inf_f_per_km").number(1e-15, most_f_per_km),
                          keys.get("c0_f_per_km", 0).number(0, most_f_per_km),
                          keys.get("ce", 0).number(0, 10),
                          keys.get("g0_s_per_km", 0).number(0, 1e3),
                          keys.get("ge", 0).number(0, 10)};
}

plant::Cable read_tno(Field const& field) {
  Section const keys(field, {"model", "z_inf_ohm", "eta", "rs_ohm_per_m", "ql", "qh", "qx", "qy", "qc", "phi"});
  return plant::TnoCable{keys.need("z_inf_ohm").number(1, 1e4),      keys.need("eta").number(0.01, 1),
                         keys.need("rs_ohm_per_m").number(1e-6, 50), keys.need("ql").number(0.01, 100),
                         keys.need("qh").number(0.01, 100),          keys.get("qx", 1).number(0.01, 100),
                         keys.get("qy", 0).number(0, 100),           keys.get("qc", 0).number(0, 100),
                         keys.get("phi", 0).number(-1.5, 1.5)};
}

plant::Cable read_constant(Field const& field) {
  Section const keys(field, {"r_ohm_per_km", "l_h_per_km", "c_f_per_km", "g_s_per_km", "model", "file"});
  double const r = keys.need("r_ohm_per_km").number(0, 1e6);
  double const l = keys.need("l_h_per_km").number(1e-12, most_h_per_km);
  double const c = keys.need("c_f_per_km").number(1e-15, most_f_per_km);
  return plant::constant_cable(r, l, c, keys.get("g_s_per_km", 0).number(0, 1e3));
}

plant::Cable read_parameters(Field const& field) {
  Node* const model = field.is_map() ? field.node().find("model") : nullptr;
  if (field.is_map() && field.node().find("file") != nullptr) field.fail("cannot name another file");
  std::size_t const kind =
      model == nullptr ? 0 : Field(*model, field.path() + ".model").choice({"constant", "rlcg", "tno"});
  return kind == 0 ? read_constant(field) : (kind == 1 ? read_rlcg(field) : read_tno(field));
}

plant::Cable read_cable(Field const& field, Reading& reading) {
  std::optional<Field> file;
  if (field.is_map()) {
    if (field.node().find("file") == nullptr) return read_parameters(field);
    file = Section(field, {"file"}).need("file");
  } else if (field.text().find_first_of("./") == std::string::npos) {
    return field.named(plant::named_cables()).cable;
  }
  fs::path const path = reading.locate(file.value_or(field));
  std::ifstream stream = open_input(path);
  Node document = read_yaml(stream, path.string());
  return read_parameters(Field(document, "cable"));
}

}  // namespace

int CableShelf::add(Field const& field) {
  plant::Cable const cable = read_cable(field, reading_);
  auto const [entry, is_new] = known_.emplace(to_yaml(Node::of_map({{"cable", field.node()}})), cables_.size());
  if (is_new) cables_.push_back(cable);
  return entry->second;
}

plant::Path read_path(Field const& field, int cable, CableShelf& shelf) {
  plant::Path path;
  bool reaches = false;
  for (Field const& item :
       field.items("[{length_m: 200}, {tap_m: 50}, {length_m: 100}], of at most 256 parts", 1, 256)) {
    Section const keys(item, {"length_m", "tap_m", "cable"});
    bool const tap = keys.has("tap_m");
    if (tap == keys.has("length_m")) item.fail("needs either length_m or tap_m");
    auto const own_cable = keys.find("cable");
    path.push_back({own_cable ? shelf.add(*own_cable) : cable,
                    keys.need(tap ? "tap_m" : "length_m").positive(most_length_m), tap});
    reaches = reaches || !tap;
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
    if (std::abs(end.number(0, HUGE_VAL) - loop.to_m) > 1e-3) {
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

}  // namespace tonewise::io
