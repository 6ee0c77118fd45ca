#pragma once

// Scenarios and results as NumPy arrays. All of this needs the GIL.

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "source.hpp"
#include "tonewise/evaluation.hpp"
#include "tools/solve.hpp"

namespace tonewise::python {

namespace py = pybind11;

template <class T>
using Input = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::vector<T> to_vector(Input<T> const& array) {
  return {array.data(), array.data() + array.size()};
}

/// Each array's first axis is the draw. `lines` is (draw, line, figure).
std::vector<input::Scenario> scenarios_of(Input<double> const& gains, Input<double> const& noise,
                                          Input<double> const& mask, Input<double> const& lines,
                                          std::string const& bit_loading);

/// These give the fields of the Python classes.
py::dict fields_of(input::Scenario const& scenario);
py::dict fields_of(input::Scenario const& scenario, tools::SolveResult const& result);
py::dict fields_of(input::Scenario const& scenario, Evaluation const& evaluation);
py::dict fields_of(std::vector<input::Scenario> const& draws, std::vector<tools::SolveResult> const& results);

}  // namespace tonewise::python
