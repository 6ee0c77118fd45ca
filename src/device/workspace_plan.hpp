#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tonewise::device {

/// One bit per stage. Stages run one after another, so buffers with no stage in common may share storage.
using Stages = std::uint32_t;
inline constexpr Stages every_stage = ~Stages{0};

template <class T>
struct Buffer {
  std::size_t id = 0;
  std::size_t count = 0;
};

/// Lays declared buffers out in one block. It allocates nothing, so it also predicts a run's memory.
class WorkspacePlan {
 public:
  static constexpr std::size_t alignment = 256;

  explicit WorkspacePlan(bool share_storage = true) : share_storage_(share_storage) {}

  template <class T>
  Buffer<T> declare(std::size_t count, Stages alive) {
    return {place(count * sizeof(T), alive), count};
  }

  std::size_t offset(std::size_t id) const { return extents_.at(id).begin; }
  std::size_t bytes() const { return bytes_; }

 private:
  struct Extent {
    std::size_t begin;
    std::size_t end;
    Stages alive;
  };

  std::size_t place(std::size_t bytes, Stages alive);

  bool share_storage_;
  std::vector<Extent> extents_;
  std::size_t bytes_ = 0;
};

}  // namespace tonewise::device
