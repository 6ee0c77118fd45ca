#pragma once

// What the tools share that let their caller choose algorithms.

#include <memory>
#include <string>
#include <vector>

#include "device/context.hpp"
#include "input/scenario/scenario.hpp"

namespace tonewise::tools {

/// Looks up a word that came from no file in one of the tables of problem/names.hpp. An unknown word is refused as a
/// scenario's would be, with `source` in place of the file and `what` in place of the key.
template <class Table>
auto value_named(Table const& table, std::string const& name, char const* source, char const* what) {
  formats::Node node = formats::Node::of_text(name);
  node.adopt({std::make_shared<std::string>(source)});
  return formats::Field(node, what).named(table).value;
}

/// Returns the algorithms with these names, each once, or `usual` if there are no names.
std::vector<Algorithm> chosen_algorithms(std::vector<std::string> const& names, std::vector<Algorithm> usual);

/// Returns OSB where it should finish, and else `automatic`.
Algorithm exact_if_quick(input::Scenario const& scenario, device::Context const& context);

/// Warns of the parts of the problem that the algorithm does not pursue.
void warn_of_ignored(Problem const& problem, Algorithm algorithm, device::Context const& context);

/// Throws InputError for a scenario with continuous loading.
void require_whole_bits(input::Scenario const& scenario, std::string_view tool);

/// Returns the same context, with the algorithm's name before each stage that is reported.
device::Context labelled(device::Context context, Algorithm algorithm);

}  // namespace tonewise::tools
