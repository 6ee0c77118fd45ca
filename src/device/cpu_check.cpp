// A build tuned for one processor would die of an illegal instruction on an older one. This runs before any other
// code of tonewise, and is itself compiled for the oldest.

#if defined(__x86_64__)

#include <unistd.h>

#include <cstdio>

namespace {

__attribute__((target("arch=x86-64"))) void require_feature(bool present, char const* feature) {
  if (present) return;
  std::fprintf(stderr,
               "tonewise: this build is tuned for a processor with %s, and this one lacks it. Build it again here, or "
               "with TONEWISE_PORTABLE=ON.\n",
               feature);
  _exit(1);
}

#define TONEWISE_REQUIRE(feature) require_feature(__builtin_cpu_supports(feature), feature)

__attribute__((target("arch=x86-64"), constructor(101))) void check_processor() {
  __builtin_cpu_init();
  TONEWISE_REQUIRE("sse2");
#ifdef __SSE4_2__
  TONEWISE_REQUIRE("sse4.2");
#endif
#ifdef __AVX__
  TONEWISE_REQUIRE("avx");
#endif
#ifdef __AVX2__
  TONEWISE_REQUIRE("avx2");
#endif
#ifdef __FMA__
  TONEWISE_REQUIRE("fma");
#endif
#ifdef __BMI2__
  TONEWISE_REQUIRE("bmi2");
#endif
#ifdef __AVX512F__
  TONEWISE_REQUIRE("avx512f");
#endif
#ifdef __AVX512VL__
  TONEWISE_REQUIRE("avx512vl");
#endif
#ifdef __AVX512VBMI__
  TONEWISE_REQUIRE("avx512vbmi");
#endif
#ifdef __AVX512VBMI2__
  TONEWISE_REQUIRE("avx512vbmi2");
#endif
}

}  // namespace

#endif
