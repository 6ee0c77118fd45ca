#include "report/self_test.hpp"

#include <fmt/format.h>

#include "device/runtime.hpp"
#include "report/json/binder_results.hpp"
#include "report/tables.hpp"

namespace tonewise::report {

Report self_test_report(tools::SelfTestResult const& result, device::Ranks const& ranks) {
  Rows rows{{"check", "comparisons", "failures", ""}};
  for (tools::SelfCheck const& check : result.checks) {
    rows.push_back(
        {check.name, std::to_string(check.comparisons), std::to_string(check.failures), check.first_failure});
  }
  std::string const verdict =
      result.passed() ? fmt::format("Passed on {}.", device::describe_device())
                      : fmt::format("FAILED on {}: do not trust this build's certificates.", device::describe_device());
  return {fmt::format("{}\n{}\n", aligned(rows), verdict), [&] { return result_json(result, ranks); }};
}

}  // namespace tonewise::report
