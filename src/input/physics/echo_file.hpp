#pragma once

#include <string>

#include "echo/simulation.hpp"
#include "input/reading.hpp"

namespace tonewise::input {

/// The input of `echo`, with each loop's run planned.
struct EchoFile {
  echo::Pulse pulse;
  echo::Ladders ladders;
  std::vector<std::string> cable_names;
  std::vector<echo::PlannedLoop> loops;
  std::vector<std::string> names;
  bool is_batch;  ///< Whether it has `loops`, be it only one.
  double threshold_v;
  Reading reading;
  Node document;  ///< With its defaults filled in.
};

/// Throws InputError for anything wrong, a run past the limits on steps, elements or memory included.
EchoFile read_echo_file(Node document, fs::path const& path);

}  // namespace tonewise::input
