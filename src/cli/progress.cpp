#include "cli/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <ctime>
#include <utility>

#include "cli/world.hpp"

namespace tonewise::cli {
namespace {

std::atomic<std::int64_t> interrupted_at_ms{0};

void on_interrupt(int number) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  std::int64_t const now_ms = 1 + now.tv_sec * 1000 + now.tv_nsec / 1000000;
  std::int64_t first = 0;
  // One request can arrive twice, to the process and to its group.
  if (interrupted_at_ms.compare_exchange_strong(first, now_ms) || now_ms - first < 500) return;
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

std::string describe(Progress const& progress) {
  std::string text = progress.stage;
  if (progress.objective) text += fmt::format(", best {:.7g}", *progress.objective);
  if (progress.bound) text += fmt::format(", bound {:.7g}", *progress.bound);
  if (progress.objective && progress.bound && *progress.bound > 0) {
    double const larger = std::max(*progress.objective, *progress.bound);
    text += fmt::format(", gap {:.3g} %", 100 * std::abs(*progress.bound - *progress.objective) / larger);
  }
  return text;
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  for (int const number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

bool interrupt_requested() { return interrupted_at_ms != 0; }

ProgressDisplay::ProgressDisplay(bool quiet)
    : quiet_(quiet || !is_leader()), terminal_(isatty(STDERR_FILENO) == 1), next_s_(terminal_ ? 0.5 : 2) {}

Options ProgressDisplay::attach(Options options, std::string label) {
  catch_interrupts();
  options.cancelled = interrupt_requested;
  if (quiet_) return options;
  options.on_progress = [this, prefix = std::move(label)](Progress const& progress) {
    if (due()) show(progress.stage_done, prefix + describe(progress));
  };
  return options;
}

void ProgressDisplay::show(double done, std::string const& text) {
  double const now = elapsed_s();
  next_s_ = now + (terminal_ ? 0.1 : std::clamp(now / 2, 2.0, 30.0));
  if (!terminal_) return fmt::print(stderr, "tonewise: {:.0f} s: {}\n", now, text);
  winsize window{};
  std::size_t const columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col : 80;
  std::string const line =
      fmt::format("[{:.<10}] {:.0f} s {}", std::string(std::lround(10 * std::clamp(done, 0.0, 1.0)), '#'), now, text);
  fmt::print(stderr, "\r{}\x1b[K", line.substr(0, columns - 1));
  drawn_ = true;
}

void ProgressDisplay::clear() {
  if (std::exchange(drawn_, false)) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

}  // namespace tonewise::cli
