#pragma once

// The steps after a tool has run: files, printed text and the exit status.

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "report/report.hpp"

namespace tonewise::cli {

/// Writes to stdout, and throws if that fails.
void print(std::string const& text);
void print_warning(std::string const& message);

/// Prints warnings that every rank has, on the leader only.
void print_warnings(std::vector<std::string> const& messages, device::Ranks const& ranks);

/// A context whose only hook does the same.
device::Context warning_context(device::Ranks const& ranks);

/// The leader writes the report's files, all or none, and prints its text or its JSON. Other ranks only send their
/// share of the files, if the report has any.
void deliver(report::Report const& report, Arguments const& arguments, device::Ranks const& ranks);

/// Says that a run was interrupted before it had anything to write.
ExitStatus nothing_to_show(device::Ranks const& ranks);

}  // namespace tonewise::cli
