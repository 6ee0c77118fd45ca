#include "report/physics/poisson.hpp"

#include <fmt/format.h>

#include <cmath>

#include "formats/arrays/hdf5_writer.hpp"
#include "report/json/physics_results.hpp"

namespace tonewise::report {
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

void stage_fields(input::BoxFile const& file, field::Potential const& potential, device::Ranks const& ranks,
                  StagedFiles& files, fs::path const& path) {
  formats::Hdf5Writer writer(files.stage(path));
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
  field::gather_planes(file.box, potential, ranks,
                       [&](int first, std::vector<double> const& values) { writer.write(phi, first, values); });
  if (!writer.finish()) throw std::runtime_error(path.string() + ": the file cannot be written; is the disk full?");
}

}  // namespace

Report poisson_report(input::BoxFile const& file, tools::PoissonResult const& result, device::Ranks const& ranks) {
  Report report{describe_potential(file, result.potential, result.largest_error),
                [&] { return result_json(file, result, ranks); }};
  report.stage_large_files = [&](StagedFiles& files, fs::path const& folder) {
    stage_fields(file, result.potential, ranks, files, folder / "fields.h5");
  };
  report.send_share = [&] {
    field::gather_planes(file.box, result.potential, ranks,
                         [](int /*first*/, std::vector<double> const& /*values*/) {});
  };
  return report;
}

}  // namespace tonewise::report
