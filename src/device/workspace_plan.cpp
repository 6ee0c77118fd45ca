#include "device/workspace_plan.hpp"

#include <algorithm>

namespace tonewise::device {

std::size_t WorkspacePlan::place(std::size_t bytes, Stages alive) {
  std::size_t const size = (bytes + alignment - 1) / alignment * alignment;
  std::vector<Extent> rivals;
  for (auto const& extent : extents_) {
    if (!share_storage_ || (extent.alive & alive) != 0) rivals.push_back(extent);
  }
  std::sort(rivals.begin(), rivals.end(), [](auto const& a, auto const& b) { return a.begin < b.begin; });
  std::size_t begin = 0;  // Becomes the first gap that is wide enough.
  for (auto const& rival : rivals) {
    if (begin + size <= rival.begin) break;
    begin = std::max(begin, rival.end);
  }
  extents_.push_back({begin, begin + size, alive});
  bytes_ = std::max(bytes_, begin + size);
  return extents_.size() - 1;
}

}  // namespace tonewise::device
