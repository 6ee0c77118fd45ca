#include "field/poisson.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/field_progress.hpp"
#include "cli/world.hpp"
#include "field/hierarchy.hpp"
#include "formats/arrays/hdf5_writer.hpp"
#include "input/physics/box_file.hpp"
#include "report/json.hpp"
#include "report/results.hpp"

namespace tonewise::cli {
namespace {

std::string describe_potential(input::BoxFile const& file, field::Potential const& potential,
                               std::optional<double> error) {
  field::Convergence const& convergence = potential.convergence;
  bool const sor = file.settings.method == field::Method::sor;
  std::string text = fmt::format(
      "{} nodes, by {} in {} precision.\nRelative residual {:.2g} after {} {}{}.\n", fmt::join(file.shape(), " x "),
      sor ? fmt::format("SOR with omega {:.4f}", convergence.omega) : "conjugate gradients with multigrid",
      file.settings.single_precision ? "single" : "double", convergence.residual, convergence.iterations,
      sor ? "sweeps" : "iterations",
      convergence.outcome == field::Convergence::Outcome::at_rounding ? ", which is as low as rounding allows" : "");
  if (potential.removed_mean) {
    text += fmt::format("Nothing holds the potential, so the source's mean of {:.6g} was removed.\n",
                        *potential.removed_mean);
  }
  if (error)
    text += fmt::format("Largest error against the source's own potential, up to a constant: {:.3g}.\n", *error);
  for (std::size_t n = 0; n < potential.fluxes.size(); ++n) {
    text += std::isnan(potential.fluxes[n])
                ? fmt::format("conductors[{}] touches another potential, so its flux has no bound.\n", n)
                : fmt::format("Flux from conductors[{}]: {:.7g}.\n", n, potential.fluxes[n]);
  }
  return text + fmt::format("Compute {:.3g} s, transfer {:.3g} s.\n", potential.total_s - potential.transfer_s,
                            potential.transfer_s);
}

formats::Node potential_result(input::BoxFile const& file, field::Potential const& potential,
                               std::optional<double> error) {
  using formats::Node;
  return report::with_provenance(
      "input", file.document, file.reading,
      {{"iterations", report::count(potential.convergence.iterations)},
       {"residual", Node::of_number(potential.convergence.residual)},
       {"removed_mean", report::number_or_null(potential.removed_mean)},
       {"largest_error", report::number_or_null(error)},
       {"conductor_fluxes", report::numbers(potential.fluxes)},
       {"timing", Node::of_map({{"solve_s", Node::of_number(potential.total_s)},
                                {"compute_s", Node::of_number(potential.total_s - potential.transfer_s)},
                                {"transfer_s", Node::of_number(potential.transfer_s)}})}});
}

/// The other ranks hand their planes over meanwhile.
bool write_fields(fs::path const& path, input::BoxFile const& file, field::Potential const& potential) {
  formats::Hdf5Writer writer(path);
  for (std::size_t n = 0; n < file.axes.size(); ++n) {
    field::Axis const& axis = file.box.axes[file.axes[n]];
    std::vector<double> positions(axis.nodes);
    for (int node = 0; node < axis.nodes; ++node) positions[node] = axis.position(node);
    writer.write(writer.add(std::string(1, "xyz"[n]), {positions.size()}), 0, positions);
  }
  auto const type =
      file.settings.single_precision ? formats::Hdf5Writer::Type::float32 : formats::Hdf5Writer::Type::float64;
  std::size_t const rho = writer.add("rho", file.shape(), type);
  std::size_t const phi = writer.add("phi", file.shape(), type);
  std::vector<double> plane(file.box.plane_nodes());
  for (int i = 0; i < file.box.axes[0].nodes; ++i) {
    file.source(i, plane);
    writer.write(rho, i, plane);
  }
  field::gather_planes(file.box, potential, device::ranks(),
                       [&](int first, std::vector<double> const& values) { writer.write(phi, first, values); });
  return writer.finish();
}

}  // namespace

ExitStatus poisson_command(Arguments const& arguments) {
  device::Ranks const& ranks = device::ranks();
  formats::Node document = prepare_document(arguments);
  input::BoxFile file = input::read_box_file(std::move(document), arguments.input, ranks);
  for (std::string const& warning : file.reading.warnings) warn(warning);
  if (ranks.size > 1 && !field::hierarchy(file.box, ranks, false)[0].shared) {
    warn("x has fewer than two nodes for each rank, so each solves the whole box");
  }
  ProgressDisplay display(arguments.quiet);
  watch(file.settings, display, ranks);
  field::Potential const potential = field::solve_poisson(file.box, file.source, file.settings, ranks);
  display.clear();
  if (potential.convergence.outcome == field::Convergence::Outcome::cancelled) return nothing_to_show();
  field::require_converged(potential.convergence, file.settings);
  std::optional<double> error;
  if (file.exact) error = field::largest_error(file.box, potential, file.exact, ranks);

  if (!is_leader() && !arguments.output.empty()) field::gather_planes(file.box, potential, ranks, [](auto&&...) {});
  deliver(arguments, {describe_potential(file, potential, error),
                      [&] { return potential_result(file, potential, error); },
                      {},
                      [&](StagedFiles& files) {
                        fs::path const path = fs::path(arguments.output) / "fields.h5";
                        if (write_fields(files.stage(path), file, potential)) return;
                        throw std::runtime_error(path.string() + ": the file cannot be written; is the disk full?");
                      }});
  return answered;
}

}  // namespace tonewise::cli
