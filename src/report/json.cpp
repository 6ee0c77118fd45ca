#include "report/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "support/words.hpp"

namespace tonewise::report {
namespace {

using Json = nlohmann::ordered_json;

Json convert(formats::Node const& node) {
  switch (node.kind) {
    case formats::Node::Kind::null: return nullptr;
    case formats::Node::Kind::text: return node.text;
    case formats::Node::Kind::boolean: return node.text == "true";
    case formats::Node::Kind::number: {
      double const value = parse_number(node.text).value_or(NAN);
      return value == std::floor(value) && std::abs(value) < 0x1p53 ? Json(static_cast<std::int64_t>(value))
                                                                    : Json(value);
    }
    default: break;
  }
  Json result = node.kind == formats::Node::Kind::map ? Json::object() : Json::array();
  for (formats::Node const& child : node.children) {
    (node.kind == formats::Node::Kind::map ? result[child.key] : result.emplace_back()) = convert(child);
  }
  return result;
}

}  // namespace

std::string to_json(formats::Node const& root) {
  return convert(root).dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tonewise::report
