#include "plant/profile.hpp"

namespace tonewise::plant {

std::vector<Profile> const& profiles() {
  constexpr auto down = Direction::down;
  constexpr auto up = Direction::up;
  // clang-format off
  static std::vector<Profile> const all{
      {"adsl-down", down, 4312.5, 4000, {{33, 255}}, 20.4, 15, {{{0, -36.5}}}},
      {"adsl-up", up, 4312.5, 4000, {{6, 31}}, 12.5, 15, {{{0, -34.5}}}},
      {"adsl2plus-down", down, 4312.5, 4000, {{33, 511}}, 20.4, 15,
       {{{138e3, -36.5}, {1104e3, -36.5}, {1622e3, -46.5}, {2208e3, -47.8}}, /*log_frequency=*/true}},
      {"vdsl2-17a-down", down, 4312.5, 4000, {{65, 869}, {1206, 1971}, {2783, 4095}}, 14.5, 15,
       {{{1104e3, -36.5}, {1622e3, -46.5}, {2208e3, -48}, {3750e3, -51.2}, {5200e3, -52.7}, {8500e3, -54.8},
         {12000e3, -56.5}}}},
      {"vdsl2-17a-up", up, 4312.5, 4000, {{28, 64}, {870, 1205}, {1972, 2782}}, 14.5, 15,
       {{{276e3, -34.5}, {3750e3, -51.2}, {5200e3, -52.7}, {8500e3, -54.8}, {10000e3, -55.5}, {12000e3, -55.5}}}},
      {"gfast-106a", down, 51750, 48000, {{43, 2047}}, 4, 12, {{{30e6, -65}, {30e6, -73}, {106e6, -76}}}},
      {"gfast-212a", down, 51750, 48000, {{43, 4095}}, 4, 12, {{{30e6, -65}, {30e6, -73}, {106e6, -76}, {212e6, -79}}}},
  };
  // clang-format on
  return all;
}

}  // namespace tonewise::plant
