#pragma once

#include "echo/reflections.hpp"
#include "echo/traces.hpp"
#include "input/physics/echo_file.hpp"

namespace tonewise::report {

/// A finished run of `echo`, as text and files.
class EchoResults {
 public:
  EchoResults(input::EchoFile const& file, std::vector<echo::Trace> traces, double solve_s);

  std::string text() const;
  formats::Node result() const;
  std::string echo_svg() const;
  std::string report_html() const;
  /// Stages echo.csv and through.csv.
  void write_traces(fs::path const& folder, StagedFiles& files) const;

 private:
  std::string describe_run() const;
  std::string describe_fit(std::size_t cable) const;

  input::EchoFile const& file_;
  std::vector<echo::Trace> traces_;
  std::vector<std::vector<echo::Reflection>> reflections_;
  double solve_s_;
};

}  // namespace tonewise::report
