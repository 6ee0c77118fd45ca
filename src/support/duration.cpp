#include "support/duration.hpp"

#include <fmt/format.h>

namespace tonewise {

std::string describe_duration(double seconds) {
  struct Unit {
    double seconds;
    char const* name;
  };
  Unit chosen{1e-3, "ms"};
  for (Unit const unit : {Unit{1, "s"}, {60, "minutes"}, {3600, "hours"}, {86400, "days"}, {31557600, "years"}}) {
    if (seconds >= (unit.seconds == 1 ? 1 : 2) * unit.seconds) chosen = unit;
  }
  double const amount = seconds / chosen.seconds;
  return amount >= 10 && amount < 1e4 ? fmt::format("{:.0f} {}", amount, chosen.name)
                                      : fmt::format("{:.2g} {}", amount, chosen.name);
}

}  // namespace tonewise
