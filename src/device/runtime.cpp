#include "device/runtime.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "device/kokkos.hpp"
#include "device/ranks.hpp"

namespace tonewise::device {
namespace {

/// The ranks on a host take its GPUs in turn, unless the user has chosen. Throws if a CUDA build has none.
void choose_device([[maybe_unused]] std::vector<std::string>& words, [[maybe_unused]] Ranks const& ranks) {
#ifdef KOKKOS_ENABLE_CUDA
  int devices = 0;
  cudaError_t const status = cudaGetDeviceCount(&devices);
  if (status != cudaSuccess || devices == 0) {
    throw std::runtime_error(std::string("this is a CUDA build, and there is no usable GPU: ") +
                             cudaGetErrorString(status));
  }
  bool const chosen = std::any_of(words.begin(), words.end(),
                                  [](auto const& word) { return word.find("device") != std::string::npos; });
  if (ranks.size > 1 && !chosen) words.push_back("--kokkos-device-id=" + std::to_string(ranks.rank_on_host % devices));
#endif
}

}  // namespace

void stop() {
  if (Kokkos::is_initialized()) Kokkos::finalize();
}

void start(std::vector<std::string> const& arguments, Ranks const& ranks) {
  if (Kokkos::is_initialized()) return;
  if (kokkos_is_finalized()) throw std::runtime_error("Kokkos has been finalized and cannot start again");
  // Kokkos warns on stdout unless threads are bound, and binding is the user's choice.
  std::vector<std::string> words{"tonewise", "--kokkos-disable-warnings"};
  for (auto const& argument : arguments) words.push_back(kokkos_argument(argument));
  choose_device(words, ranks);
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  int count = static_cast<int>(words.size());
  try {
    Kokkos::initialize(count, pointers.data());
  } catch (std::exception const& error) {
    if (arguments.empty()) throw;
    throw std::invalid_argument(std::string("Kokkos refuses a --kokkos- option: ") + error.what());
  }
  // Kokkos makes some of its statics on first use. They must exist by now, or they would die before stop() runs.
  Kokkos::deep_copy(Kokkos::View<int*, Memory>("tonewise::start", 1), 1);
  if (std::atexit(stop) != 0) throw std::runtime_error("cannot arrange for Kokkos to stop");
}

std::string backend_name() { return Device::name(); }

std::string kokkos_version() {
  constexpr int patch = KOKKOS_VERSION % 100;
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         (patch < 10 ? ".0" : ".") + std::to_string(patch);
}

bool backend_is_gpu() { return !on_host; }

std::string describe_device() {
#ifdef KOKKOS_ENABLE_CUDA
  return "GPU " + std::to_string(Device().cuda_device());
#else
  return std::to_string(thread_count()) + " " + backend_name() + (thread_count() == 1 ? " thread" : " threads");
#endif
}

double free_gpu_bytes() {
#ifdef KOKKOS_ENABLE_CUDA
  start();
  std::size_t free = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&free, &total) == cudaSuccess) return static_cast<double>(free);
#endif
  return HUGE_VAL;
}

int thread_count() {
  start();
  return Device().concurrency();
}

}  // namespace tonewise::device
