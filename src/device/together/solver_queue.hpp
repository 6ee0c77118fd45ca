#pragma once

#include <algorithm>
#include <list>

#include "device/queue.hpp"

namespace tonewise::device {

/// The queue of a thread that may not talk to Kokkos, and that runs one solve after another. Its launches have finished
/// when they return. It keeps one solve's memory for the next, since on a GPU each allocation or release would wait for
/// every other solve's kernels.
class SolverQueue : public Queue {
 public:
  std::shared_ptr<unsigned char> allocate(std::size_t bytes) final {
    auto block = std::find_if(blocks_.begin(), blocks_.end(), [](Block const& kept) { return !kept.lent; });
    if (block == blocks_.end()) block = blocks_.emplace(block);
    if (block->bytes < bytes) {
      block->bytes = 0;  // It stays so if there is no memory.
      replace(block->memory, bytes);
      block->bytes = bytes;
    }
    block->lent = true;
    if (++lent_ == 1) solve_begins();
    return {block->memory.get(), [this, block](unsigned char* /*unused*/) {
              block->lent = false;
              if (--lent_ == 0) solve_ends();
            }};
  }

  void finish() final {}

  /// A profiler's regions must nest, which those of solves that run at once do not.
  std::shared_ptr<void> region(char const* /*name*/) final { return nullptr; }

 private:
  struct Block {
    std::shared_ptr<unsigned char> memory;
    std::size_t bytes = 0;
    bool lent = false;
  };

  /// Frees the memory, and then allocates this much in its place.
  virtual void replace(std::shared_ptr<unsigned char>& memory, std::size_t bytes) = 0;

  /// A solve is under way for as long as it holds memory.
  virtual void solve_begins() {}
  virtual void solve_ends() {}

  std::list<Block> blocks_;
  int lent_ = 0;
};

}  // namespace tonewise::device
