#include "problem/zero_forcing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "problem/limits.hpp"

namespace tonewise {
namespace {

/// The channel is held for about this many entries at a time, and at least for the second figure of tones.
constexpr std::size_t entries_at_a_time = std::size_t{1} << 20U;
constexpr std::size_t least_tones_at_a_time = 32;

/// One group's part of the work. Upstream, Q^T is the precoder of H^T, so it reads and writes every matrix transposed.
class GroupForcing {
 public:
  GroupForcing(Problem& problem, VectoringGroup const& group, bool upstream)
      : problem_(problem),
        lines_(problem.lines.size()),
        members_(group.lines.size()),
        residual_(group.residual),
        upstream_(upstream),
        order_(group.lines.begin(), group.lines.end()) {
    for (std::size_t n = 0; n < lines_; ++n) {
      if (std::find(order_.begin(), order_.end(), n) == order_.end()) order_.push_back(n);
    }
  }

  /// `channel` is that of the tones from `first` on.
  void apply(int first, std::vector<Amplitude> const& channel, Precoder const& precoder) {
    batch_.tones = static_cast<int>(channel.size() / (lines_ * lines_));
    batch_.members = static_cast<int>(members_);
    batch_.rows = static_cast<int>(lines_);
    batch_.columns.resize(batch_.tones * lines_ * members_);
    batch_.gains.resize(batch_.columns.size());
    Amplitude* next = batch_.columns.data();
    for (std::size_t start = 0; start < channel.size(); start += lines_ * lines_) {
      for (std::size_t row = 0; row < lines_; ++row) {
        for (std::size_t member = 0; member < members_; ++member) *next++ = channel[start + place(row, member)];
      }
    }
    for (int k = 0; k < batch_.tones; ++k) leave_out_silent_members(first + k, &batch_.columns[k * lines_ * members_]);
    precoder(batch_);
    for (int k = 0; k < batch_.tones; ++k) {
      double const* const gains = &batch_.gains[k * lines_ * members_];
      bool const regular = std::all_of(gains, gains + lines_ * members_, [](double gain) { return gain <= most_gain; });
      regular ? store(first + k, gains) : switch_off(first + k);
    }
  }

  std::vector<int> singular_tones;

 private:
  std::size_t place(std::size_t row, std::size_t member) const {
    return upstream_ ? order_[member] * lines_ + order_[row] : order_[row] * lines_ + order_[member];
  }

  /// A member whose mask is 0 can neither send the others' cancelling signals nor need its own.
  void leave_out_silent_members(std::size_t tone, Amplitude* columns) const {
    for (std::size_t silent = 0; silent < members_ && !problem_.mask_w.empty(); ++silent) {
      if (problem_.mask_w[tone * lines_ + order_[silent]] > 0) continue;
      for (std::size_t other = 0; other < members_; ++other)
        columns[silent * members_ + other] = columns[other * members_ + silent] = other == silent ? 1 : 0;
    }
  }

  void store(std::size_t tone, double const* found) {
    double* const gains = &problem_.gains[tone * lines_ * lines_];
    for (std::size_t row = 0; row < lines_; ++row) {
      for (std::size_t member = 0; member < members_; ++member) {
        double& gain = gains[place(row, member)];
        if (row != member) gain = row < members_ ? residual_ * gain : found[row * members_ + member];
      }
    }
    upstream_ ? store_noise(tone, found) : store_wires(tone, found);
  }

  void store_wires(std::size_t tone, double const* found) {
    double* const wires = &problem_.wire_gains[tone * lines_ * lines_];
    for (std::size_t row = 0; row < members_; ++row) {
      for (std::size_t member = 0; member < members_; ++member) wires[place(row, member)] = *found++;
    }
  }

  void store_noise(std::size_t tone, double const* found) {
    double* const noise = &problem_.noise_w[tone * lines_];
    std::vector<double> cancelled(members_);
    for (std::size_t row = 0; row < members_; ++row) {
      for (double& sum : cancelled) sum += *found++ * noise[order_[row]];
    }
    for (std::size_t member = 0; member < members_; ++member)
      noise[order_[member]] = std::clamp(cancelled[member], least_watts, most_watts);
  }

  void switch_off(int tone) {
    singular_tones.push_back(tone);
    if (problem_.mask_w.empty()) problem_.mask_w.assign(problem_.noise_w.size(), HUGE_VAL);
    double* const gains = &problem_.gains[tone * lines_ * lines_];
    for (std::size_t member = 0; member < members_; ++member) {
      problem_.mask_w[tone * lines_ + order_[member]] = 0;
      for (std::size_t row = 0; row < lines_; ++row) gains[place(row, member)] = 0;
    }
  }

  Problem& problem_;
  std::size_t lines_;
  std::size_t members_;
  double residual_;
  bool upstream_;
  std::vector<std::size_t> order_;  ///< The members, and then the other lines.
  PrecoderBatch batch_;
};

}  // namespace

void validate(Vectoring const& vectoring, std::size_t lines) {
  std::vector<char> grouped(lines);
  for (std::size_t g = 0; g < vectoring.groups.size(); ++g) {
    VectoringGroup const& group = vectoring.groups[g];
    if (group.lines.empty()) throw InputError(fmt::format("vectoring group {} has no line", g));
    if (!(group.residual >= 0 && group.residual <= 1))
      throw InputError(
          fmt::format("the residual of vectoring group {} ({}) must be between 0 and 1", g, group.residual));
    for (int const n : group.lines) {
      if (n < 0 || n >= static_cast<int>(lines))
        throw InputError(fmt::format("vectoring group {} has line {}, but the lines are 0 to {}", g, n, lines - 1));
      if (std::exchange(grouped[n], 1) != 0)
        throw InputError(fmt::format("vectoring group {} has line {}, which is in a group already", g, n));
    }
  }
}

std::vector<std::vector<int>> apply_zero_forcing(Problem& problem, ComplexChannel const& channel,
                                                 Vectoring const& vectoring, Precoder const& precoder) {
  std::size_t const lines = problem.lines.size();
  std::size_t const entries = lines * lines;
  problem.gains.resize(problem.tones * entries);
  problem.wire_gains.assign(vectoring.upstream || vectoring.groups.empty() ? 0 : problem.gains.size(), 0);
  for (std::size_t i = 0; i < problem.wire_gains.size() / lines; ++i) problem.wire_gains[i * lines + i % lines] = 1;
  std::vector<GroupForcing> groups;
  groups.reserve(vectoring.groups.size());
  for (VectoringGroup const& group : vectoring.groups) groups.emplace_back(problem, group, vectoring.upstream);

  auto const step = static_cast<int>(least_tones_at_a_time * (1 + entries_at_a_time / entries / least_tones_at_a_time));
  std::vector<Amplitude> amplitudes;
  for (int first = 0; first < problem.tones; first += step) {
    int const tones = std::min(step, problem.tones - first);
    amplitudes.resize(tones * entries);
    for (int k = 0; k < tones; ++k) channel(first + k, &amplitudes[k * entries]);
    std::transform(amplitudes.begin(), amplitudes.end(), &problem.gains[first * entries], power_of);
    for (GroupForcing& group : groups) group.apply(first, amplitudes, precoder);
  }
  std::vector<std::vector<int>> singular;
  singular.reserve(groups.size());
  for (GroupForcing& group : groups) singular.push_back(std::move(group.singular_tones));
  return singular;
}

}  // namespace tonewise
