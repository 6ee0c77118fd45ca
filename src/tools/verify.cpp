#include "tools/verify.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificate/evidence.hpp"
#include "formats/checksum.hpp"
#include "problem/goal.hpp"
#include "support/duration.hpp"
#include "verify/answer.hpp"
#include "verify/conflicts.hpp"

namespace tonewise::tools {
namespace {

verify::Finding check_stored_bound(input::ResultFolder const& folder, verify::Effort const& effort) {
  Problem const& problem = folder.scenario.problem;
  auto const check = [&](std::optional<std::string_view> proof) {
    if (!is_for_tiers(problem.objective) || folder.claims.target_share_bound)
      return verify::check_bound(problem, folder.claims, proof, effort);
    return verify::check_conflicts(problem, folder.claims, proof.value_or(""), effort);
  };
  if (!folder.proof_sha256) return check({});
  fs::path const path = folder.path / certificate::proof_file_name;
  if (std::string const cause = why_unreadable(path); !cause.empty()) {
    return {verify::Outcome::not_checked, fmt::format("{} cannot be read: {}", path.string(), cause)};
  }
  std::string proof(fs::file_size(path), '\0');
  open_input(path).read(proof.data(), static_cast<std::streamsize>(proof.size()));
  if (formats::sha256_of_bytes(proof) != *folder.proof_sha256) {
    return {verify::Outcome::failed,
            fmt::format("{} has changed, or is another run's: its SHA-256 is not proof_sha256", path.string())};
  }
  return check(proof);
}

}  // namespace

verify::Outcome VerifyResult::outcome() const {
  verify::Outcome gravest = verify::Outcome::proved;
  for (Check const& check : checks) gravest = std::max(gravest, check.finding.outcome);
  return gravest;
}

VerifyResult verify_result(input::ResultFolder const& folder, VerifyRequest const& request,
                           device::Context const& context) {
  Stopwatch const clock;
  Problem const& problem = folder.scenario.problem;
  verify::Claims const& claims = folder.claims;
  VerifyResult result;
  result.checks = {{"spectra", verify::check_spectra(problem, claims)},
                   {"totals", verify::check_totals(problem, claims)},
                   {"objective", verify::check_objective(problem, claims)}};
  if (claims.gap || claims.rounded_bound) result.checks.push_back({"gap", verify::check_gap(problem, claims)});
  result.checks.push_back({"status", verify::check_status(problem, claims)});

  auto const proceed = [&](char const* stage, double done) {
    context.report({stage, clock.elapsed_s(), done, {}, {}});
    if (clock.elapsed_s() >= request.time_limit_s) result.stop = Stop::time_limit;
    if (context.cancelled && context.cancelled()) result.stop = Stop::cancelled;
    return result.stop == Stop::converged;
  };
  result.bounded = claims.bound || claims.target_share_bound;
  if (result.bounded) {
    // It is the one check that can take long.
    verify::Finding const bound = result.outcome() == verify::Outcome::proved
                                      ? check_stored_bound(folder, {request.threads, proceed})
                                      : verify::Finding{verify::Outcome::not_checked, "another check has failed"};
    result.checks.push_back({"bound", bound});
  }
  result.verify_s = clock.elapsed_s();
  return result;
}

}  // namespace tonewise::tools
