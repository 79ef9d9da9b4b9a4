#include "traces/import/ncu/metrics.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "base/units.hpp"
#include "traces/import/nvidia/counter_ids.hpp"

namespace portent {
namespace {

std::optional<CounterId> counter_of_label(const NcuMetric& metric) {
  if (contains_ignoring_case(metric.table, "Pipe Utilization")) {
    if (const auto id = find_pipe_share(metric.name, contains_ignoring_case(metric.table, "elapsed"))) return id;
  }
  // `--print-metric-name label-name` writes "Label (raw__name)".
  const std::size_t open = metric.name.ends_with(')') ? metric.name.rfind('(') : std::string_view::npos;
  if (metric.name.find("__", open) != std::string_view::npos) {
    return find_counter(metric.name.substr(open + 1, metric.name.size() - open - 2));
  }
  // Counts of samples, some with the names that nvprof gives to its shares.
  if (metric.name.starts_with("stall_")) return std::nullopt;
  const std::optional<CounterId> id = find_counter(metric.name);
  if (id == nv::memory_share && !metric.unit.empty()) {
    return parse_unit(metric.unit).value_or(Unit{}).dimension == Dimension::fraction ? nv::memory_share : nv::dram_rate;
  }
  // The roofline charts give the clock of the pass in which they counted.
  if (id == nv::gpc_clock && !metric.table.empty()) return nv::sm_clock;
  return id;
}

}  // namespace

std::optional<CounterId> find_pipe_share(std::string_view label, bool of_elapsed_cycles) {
  using nv::Pipe;
  static constexpr auto labels = std::to_array<std::pair<std::string_view, Pipe>>({
      {"FMA (FP16)", Pipe::fp16},
      {"FP16", Pipe::fp16},
      {"FP64 (DMMA)", Pipe::tensor},
      {"FP64", Pipe::fp64},
      {"FMA Heavy", Pipe::count},
      {"FMA", Pipe::fma},
      {"ALU", Pipe::alu},
      {"XU", Pipe::xu},
      {"Tensor", Pipe::tensor},
      {"TC", Pipe::tensor},
      {"LSU", Pipe::lsu},
      {"TEX", Pipe::tex},
  });
  const auto* const found = std::ranges::find_if(labels, [&](const auto& entry) {
    const std::size_t size = entry.first.size();
    return equals_ignoring_case(label.substr(0, size), entry.first) && (label.size() == size || label[size] == ' ');
  });
  if (found == labels.end() || found->second == Pipe::count) return std::nullopt;
  return nv::pipe(found->second, of_elapsed_cycles ? nv::Basis::elapsed : nv::Basis::active);
}

std::optional<CounterId> find_ncu_metric(const NcuMetric& metric) {
  const std::optional<CounterId> id = counter_of_label(metric);
  // A duration that cannot be read is an error for the caller to report.
  const bool is_time = id == counter::duration || id == nv::gpu_time;
  return id && (is_time || base_unit_factor(*id, metric.unit)) ? id : std::nullopt;
}

std::optional<CounterId> NcuMetricCache::find(const NcuMetric& metric) {
  constexpr std::size_t most_entries = 20'000;
  Entry* entry = last_ != nullptr ? last_->next : nullptr;
  if (entry == nullptr || entry->name != metric.name || entry->unit != metric.unit || entry->table != metric.table) {
    key_.assign(metric.name).append(1, '\0').append(metric.unit).append(1, '\0').append(metric.table);
    auto found = entries_.find(key_);
    if (found == entries_.end()) {
      if (entries_.size() == most_entries) return find_ncu_metric(metric);
      const Entry fresh{std::string(metric.name), std::string(metric.unit), std::string(metric.table),
                        find_ncu_metric(metric)};
      found = entries_.emplace(key_, fresh).first;
    }
    entry = &found->second;
    if (last_ != nullptr) last_->next = entry;
  }
  last_ = entry;
  return entry->id;
}

}  // namespace portent
