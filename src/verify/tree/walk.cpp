#include "verify/tree/walk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "verify/tree/node_bound.hpp"

namespace tonewise::verify {
namespace {

/// The envelope of the tree's tones, on its lines. Those must include every line that a best loading may need.
Tone envelope_of(Problem const& problem, TonePrices const& prices, StoredTree const& tree, TreeReader const& reader) {
  Envelope const envelope(problem, prices, tree.first_tone, tree.tones, reader.units());
  for (int n = 0; n < static_cast<int>(problem.lines.size()); ++n) {
    std::string const& name = problem.lines[n].name;
    if (std::binary_search(reader.lines().begin(), reader.lines().end(), n)) {
      if (!envelope.alive(n)) tree.body.fail(fmt::format("the tree has line {}, which can carry no bit there", name));
    } else if (envelope.pays(n)) {
      tree.body.fail(fmt::format("the tree leaves out line {}, whose first bit may pay for its power", name));
    }
  }
  return envelope.of(reader.lines());
}

/// Leaves the first child's ranges on top of the stack, and the second's, if there is one, under them.
void push_children(StoredNode const& node, Ranges ranges, std::vector<Ranges>& waiting) {
  if (node.children() == 2) {
    Range& first = ranges[node.line];
    Range& second = waiting.emplace_back(ranges)[node.line];
    if (node.kind == StoredNode::Kind::bits) {
      first.most_bits = std::min(first.most_bits, static_cast<int>(node.level));
      second.least_bits = std::max(second.least_bits, static_cast<int>(node.level) + 1);
    } else {
      first.most_y = std::min(first.most_y, node.level);
      second.least_y = std::max(second.least_y, node.level);
    }
  }
  waiting.push_back(std::move(ranges));
}

Finding unproved(StoredNode const& node, double bound, double limit) {
  std::string const cause = node.kind == StoredNode::Kind::empty
                                ? "a node is marked as empty, but its ranges are not"
                                : fmt::format("a leaf proves {:.10g}, and the tree claims {:.10g}", bound, limit);
  return {Outcome::failed, fmt::format("proof.bin, byte {}: {}", node.offset, cause)};
}

Finding walk_tree(Tone const& tone, StoredTree const& tree, TreeReader& reader, std::atomic<bool> const& stop,
                  std::int64_t& nodes) {
  StoredNode const* node = &reader.next();
  Cut cut(tone);
  if (reader.gram() && !cut.factor(node->diagonal)) tree.body.fail("the root's K + diag(E) is not positive definite");
  RangeRules rules(tone, reader.gram() ? node->diagonal : std::vector<double>());
  NodeBound bounds(tone, rules, cut);
  for (std::vector<Ranges> waiting{rules.root()}; !stop; node = &reader.next()) {
    Ranges ranges = std::move(waiting.back());
    waiting.pop_back();
    ++nodes;
    bool const occupied = rules.narrow(ranges);
    double bound = occupied ? HUGE_VAL : -HUGE_VAL;
    if (occupied && node->kind != StoredNode::Kind::empty && (reader.gram() || cut.factor(node->diagonal))) {
      bound = bounds.evaluate(*node, ranges);
    }
    if (bound <= tree.bound) {
      // This bound holds for all of the node's descendants, so they are only read.
      for (std::int64_t left = node->children(); left > 0; --left) left += reader.next().children();
    } else if (node->children() == 0) {
      return unproved(*node, bound, tree.bound);
    } else {
      if (bound < HUGE_VAL) bounds.trim(ranges, tree.bound);
      push_children(*node, std::move(ranges), waiting);
    }
    if (waiting.empty()) {
      reader.expect_end();
      return {Outcome::proved, ""};
    }
  }
  return {Outcome::not_checked, ""};
}

}  // namespace

TreeFinding check_tree(Problem const& problem, TonePrices const& prices, StoredTree const& tree,
                       std::atomic<bool> const& stop) {
  TreeFinding result{};
  try {
    TreeReader reader(tree.body, static_cast<int>(problem.lines.size()));
    result.finding = walk_tree(envelope_of(problem, prices, tree, reader), tree, reader, stop, result.nodes);
  } catch (InputError const& error) {
    result.finding = {Outcome::failed, error.what()};
  }
  return result;
}

}  // namespace tonewise::verify
