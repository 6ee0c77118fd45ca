#include "input/tables/array_labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "input/tables/columns.hpp"

namespace tonewise::input {
namespace {

/// The name of a struct's or group's member.
Heading last_part_of(std::string const& name) { return Heading(name.substr(name.find_last_of("./") + 1)); }

}  // namespace

ArrayLabels::ArrayLabels(fs::path path, std::optional<Field> named) : path_(std::move(path)), named_(std::move(named)) {
  if (named_) values_ = formats::read_array(path_, {named_}).values;
}

formats::ArrayChoice ArrayLabels::beside(formats::ArrayChoice choice) {
  choice.listed = &listed_;
  choice.not_named = named_ ? named_->text() : "";
  return choice;
}

RowLabels ArrayLabels::of_rows(std::size_t rows) const {
  RowLabels labels{path_.string(), rows};
  if (named_) {
    if (values_.size() != rows)
      named_->fail(fmt::format("has {} values, and the channel has {} tones", values_.size(), rows));
    (is_for_tones(last_part_of(named_->text())) ? labels.tones : labels.frequencies) = values_;
    return labels;
  }
  auto const found = std::find_if(listed_.begin(), listed_.end(), [&](formats::ListedArray const& array) {
    return is_for_labels(last_part_of(array.name)) && rows > 1 &&
           std::accumulate(array.shape.begin(), array.shape.end(), std::size_t{1}, std::multiplies<>()) == rows;
  });
  if (found == listed_.end() || listed_.size() == 1) return labels;
  Node name = Node::of_text(found->name);
  labels.unnamed = formats::read_array(path_, {Field(name, found->name)}).values;
  labels.unnamed_array = found->name;
  return labels;
}

}  // namespace tonewise::input
