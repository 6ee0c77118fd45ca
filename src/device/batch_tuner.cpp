#include "device/batch_tuner.hpp"

namespace tonewise::device {

BatchTuner::BatchTuner(int least, int most) {
  for (int size = least; size < most; size *= 2) sizes_.push_back(size);
  sizes_.push_back(most);
}

void BatchTuner::record(double seconds_per_item) {
  if (launches_ == 0 || seconds_per_item < least_seconds_) {
    least_seconds_ = seconds_per_item;
    fastest_ = launches_ / launches_per_size;
  }
  ++launches_;
}

}  // namespace tonewise::device
