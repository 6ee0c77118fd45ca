#pragma once

#include "verify/search/search.hpp"

namespace tonewise::verify {

/// The counterpart of search_tone() for continuous loading. If the problem has only this tone, the maximum is over the
/// powers that meet every line's target.
SearchResult search_shannon_tone(Problem const& problem, TonePrices const& prices, int tone,
                                 SearchRequest const& request, std::atomic<bool> const& stop);

}  // namespace tonewise::verify
