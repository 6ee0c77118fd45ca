#pragma once

#include <gtest/gtest.h>

#include <stdexcept>

#include "exec/runtime.hpp"

namespace tonewise::test {

/// For tests that launch kernels: a CUDA build skips them where there is no GPU.
class OnDevice : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      exec::start();
    } catch (std::runtime_error const& error) {
      if (!exec::backend_is_gpu()) throw;
      GTEST_SKIP() << error.what();
    }
  }
};

inline bool keep_going(double /*done*/) { return true; }

}  // namespace tonewise::test
