#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tonewise::input {

/// The order that a header gives to N x N gains.
struct PairOrder {
  /// For each column, its gain's place when they go receiver by receiver. Two may be the same, in a faulty header.
  std::vector<std::size_t> places;
  bool says_which_end;  ///< As "rx1 tx2" and "a to b" do. In "h12" the receiver is first only by custom.
};

/// From names in lower case, with spaces between their words: "h12", "h 1 2", "rx1 tx2", or "a into b" beside "a" and
/// "b". Lines with names come in the order of `line_names` if those are the same. None if some name is no such pair.
std::optional<PairOrder> order_of_pairs(std::vector<std::string> const& names,
                                        std::vector<std::string> const& line_names);

}  // namespace tonewise::input
