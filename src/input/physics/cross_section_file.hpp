#pragma once

#include "field/cross_section.hpp"
#include "field/solver.hpp"
#include "input/reading.hpp"

namespace tonewise::input {

/// The input of `cable`.
struct CrossSectionFile {
  field::CrossSection section;
  field::Settings settings;
  Reading reading;
  Node document;  ///< With its defaults filled in.
};

CrossSectionFile read_cross_section_file(Node document, fs::path const& path);

}  // namespace tonewise::input
