#include "device/together/merger.hpp"

#include <algorithm>

namespace tonewise::device {
namespace {

/// The calls of one type of kernel, and the places in the table of their kernels and their running sums of items.
struct MergedCalls {
  std::vector<Launch> calls;
  std::size_t kernels_at = 0;
  std::size_t ends_at = 0;
  Index items = 0;
  unsigned char const* table = nullptr;
};

void append_bytes(std::vector<unsigned char>& table, void const* from, std::size_t bytes) {
  auto const* const first = static_cast<unsigned char const*>(from);
  table.insert(table.end(), first, first + bytes);
}

/// Pads the table so that an array of any type may follow, and returns where that begins.
std::size_t begin_array(std::vector<unsigned char>& table) {
  table.resize((table.size() + cache_line_bytes - 1) / cache_line_bytes * cache_line_bytes);
  return table.size();
}

/// A kernel holds only numbers and unmanaged Views, so its bytes are a copy of it.
void add_to_table(MergedCalls& merged, std::vector<unsigned char>& table) {
  merged.kernels_at = begin_array(table);
  for (Launch const& call : merged.calls) append_bytes(table, call.kernel, call.kernel_bytes);
  merged.ends_at = begin_array(table);
  for (Launch const& call : merged.calls) {
    merged.items += call.items;
    append_bytes(table, &merged.items, sizeof merged.items);
  }
}

void start_merged_calls(Device const& instance, Launch const& launch) {
  auto const& merged = *static_cast<MergedCalls const*>(launch.kernel);
  merged.calls.front().start_merged(instance, launch.label, merged.table + merged.kernels_at,
                                    reinterpret_cast<Index const*>(merged.table + merged.ends_at), launch.items);
}

}  // namespace

void Merger::start(std::vector<Launch> const& calls) {
  // Even a call without company takes the merged form, so that timing never decides which machine code runs.
  std::vector<MergedCalls> types;
  for (Launch const& call : calls) {
    if (call.start_merged == nullptr) continue;
    auto type = std::find_if(types.begin(), types.end(), [&](MergedCalls const& known) {
      return known.calls[0].start_merged == call.start_merged;
    });
    if (type == types.end()) type = types.emplace(type);
    type->calls.push_back(call);
  }
  std::vector<unsigned char> table;
  for (MergedCalls& merged : types) add_to_table(merged, table);
  upload(table);
  for (MergedCalls& merged : types) {
    merged.table = table_.get();
    queue_.launch({"tonewise::merged", merged.items, &merged, sizeof merged, start_merged_calls, nullptr, nullptr});
  }
  for (Launch const& call : calls) {
    if (call.start_merged == nullptr) queue_.launch(call);
  }
}

void Merger::upload(std::vector<unsigned char> const& table) {
  if (table.size() > table_bytes_) {
    table_ = queue_.allocate(2 * table.size());
    table_bytes_ = 2 * table.size();
  }
  queue_.upload(Array<unsigned char>(table_.get(), table_bytes_), table);
}

}  // namespace tonewise::device
