#include "report/verify.hpp"

#include <fmt/format.h>

#include "report/json/binder_results.hpp"
#include "support/duration.hpp"

namespace tonewise::report {
namespace {

std::string verify_verdict(tools::VerifyResult const& result) {
  if (result.outcome() == verify::Outcome::failed) return "Not verified: a check failed.";
  if (result.outcome() == verify::Outcome::proved) {
    return fmt::format("Verified in {}: everything that the result claims is proved.{}",
                       describe_duration(result.verify_s), result.bounded ? "" : " It claims no bound.");
  }
  std::string sentences = "Not verified: nothing failed, but the bound was not checked in full.";
  if (result.stop == Stop::time_limit) sentences += " It needs a longer --time-limit.";
  if (result.stop == Stop::cancelled) sentences += " The check was interrupted.";
  return sentences;
}

}  // namespace

Report verify_report(tools::VerifyResult const& result) {
  std::string text;
  for (auto const& [name, finding] : result.checks) {
    text += fmt::format("{:<9}  {:<11}  {}\n", name, name_of(verify::outcome_names, finding.outcome), finding.detail);
  }
  return {fmt::format("{}\n{}\n", text, verify_verdict(result)), [&] { return result_json(result); }};
}

}  // namespace tonewise::report
