#include <fmt/format.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/import/amd/recordings/json_sections.hpp"
#include "traces/import/amd/recordings/recording.hpp"
#include "traces/import/amd/registers.hpp"

namespace portent::amd {
namespace {

std::optional<std::int64_t> whole_member(const JsonValue& object, std::string_view key) {
  constexpr std::int64_t largest = std::int64_t{1} << 62;
  const std::optional<JsonValue> member = object.find(key);
  return member ? std::optional(member->integer(0, largest)) : std::nullopt;
}

std::string_view text_member(const JsonValue& object, std::string_view key) {
  const std::optional<JsonValue> member = object.find(key);
  return member ? member->text() : std::string_view();
}

// Ids are objects: {"handle": 7}.
std::int64_t handle_member(const JsonValue& object, std::string_view key) {
  const std::optional<JsonValue> member = object.find(key);
  return member ? whole_member(*member, "handle").value_or(0) : 0;
}

std::optional<std::int64_t> correlation_member(const JsonValue& record) {
  const std::optional<JsonValue> id = record.find("correlation_id");
  return id ? whole_member(*id, "internal") : std::nullopt;
}

std::optional<Span> span_members(const JsonValue& record) {
  const auto start_ns = whole_member(record, "start_timestamp");
  const auto end_ns = whole_member(record, "end_timestamp");
  return start_ns && end_ns ? std::optional(Span{*start_ns, *end_ns}) : std::nullopt;
}

std::optional<Dim3> sizes_member(const JsonValue& object, std::string_view key) {
  const std::optional<JsonValue> sizes = object.find(key);
  if (!sizes) return std::nullopt;
  const auto size = [&](std::string_view axis) { return whole_member(*sizes, axis).value_or(0); };
  return Dim3{size("x"), size("y"), size("z")};
}

/// The lists of one process. rocprofv3 writes each description before the records that refer to it.
class JsonProcess {
 public:
  JsonProcess(const std::string& file, Recordings& recordings)
      : recordings_(recordings), process_(recordings.processes.emplace_back(file)) {}

  void take_agent(const JsonValue& item) {
    constexpr std::int64_t gpu_type = 2;
    const std::int64_t handle = handle_member(item, "id");
    const std::int64_t number = agents_[handle] = whole_member(item, "logical_node_id").value_or(handle);
    if (whole_member(item, "type") == gpu_type) process_.agents.push_back({number, {}, clues_of_json_agent(item)});
  }

  void take_counter(const JsonValue& item) {
    process_.define_counter(handle_member(item, "id"), item.at("name").text(), text_member(item, "expression"));
  }

  void take_operations(const JsonValue& item) {
    std::vector<std::string>& names = operations_.emplace_back();
    item.at("operations").for_each_item([&](const JsonValue& name) { names.emplace_back(name.text()); });
  }

  void take_symbol(const JsonValue& item) {
    const std::string_view formatted = text_member(item, "formatted_kernel_name");
    KernelSymbol& symbol = symbols_[whole_member(item, "kernel_id").value_or(0)];
    symbol = {std::string(formatted.empty() ? text_member(item, "kernel_name") : formatted)};
    if (const auto registers = whole_member(item, "arch_vgpr_count")) {
      const auto accumulating = static_cast<double>(whole_member(item, "accum_vgpr_count").value_or(0));
      symbol.registers = Quantity::measured(static_cast<double>(*registers) + accumulating);
      process_.has_halved_registers |= is_halved_register_count(*symbol.registers);
    }
  }

  void take_counted_launch(const JsonValue& item) {
    read_launch(item.at("dispatch_data"));
    item.at("records").for_each_item([&](const JsonValue& record) {
      if (const auto value = record.find("value"))
        process_.read_counter(handle_member(record, "counter_id"), value->number(), dispatch_.counters);
    });
    if (recordings_.wants_counted) process_.add_counted(dispatch_);
  }

  void take_launch(const JsonValue& item) {
    read_launch(item);
    if (open_timeline()) timeline_->add_launch(number_, dispatch_);
  }

  void take_copy(const JsonValue& item) {
    const std::optional<Span> span = span_members(item);
    if (!span || !open_timeline()) return;
    timeline_->add_copy(number_, {.direction = operation_of(item),
                                  .span = *span,
                                  .from_agent = agent_of(item, "src_agent_id"),
                                  .to_agent = agent_of(item, "dst_agent_id"),
                                  .stream = handle_member(item, "stream_id"),
                                  .correlation = correlation_member(item),
                                  .bytes = static_cast<double>(whole_member(item, "bytes").value_or(0))});
  }

  void take_host_call(const JsonValue& item) {
    const std::optional<Span> span = span_members(item);
    if (!span || !open_timeline()) return;
    timeline_->add_host_call(
        {operation_of(item), *span, number_, whole_member(item, "thread_id").value_or(0), correlation_member(item)});
  }

 private:
  bool open_timeline() {
    if (timeline_ != nullptr) return true;
    timeline_ = recordings_.timeline_for(process_);
    if (timeline_ != nullptr) number_ = timeline_->new_process();
    return timeline_ != nullptr;
  }

  std::int64_t agent_of(const JsonValue& object, std::string_view key) const {
    const std::int64_t handle = handle_member(object, key);
    const auto found = agents_.find(handle);
    return found == agents_.end() ? handle : found->second;
  }

  std::string_view operation_of(const JsonValue& record) const {
    const auto kind = static_cast<std::size_t>(whole_member(record, "kind").value_or(0));
    const auto operation = static_cast<std::size_t>(whole_member(record, "operation").value_or(0));
    if (kind < operations_.size() && operation < operations_[kind].size()) return operations_[kind][operation];
    record.reject("is of an operation that strings.buffer_records does not name before it",
                  "give the file as rocprofv3 wrote it");
  }

  void read_launch(const JsonValue& record) {
    const JsonValue info = record.at("dispatch_info");
    dispatch_.id = whole_member(info, "dispatch_id").value_or(0);
    amd::take_symbol(symbols_, whole_member(info, "kernel_id").value_or(-1), process_, dispatch_);
    dispatch_.stream = {0, agent_of(info, "agent_id"),
                        stream_or_queue(handle_member(record, "stream_id"), handle_member(info, "queue_id"))};
    dispatch_.correlation = correlation_member(record);
    set_geometry(dispatch_.shape, sizes_member(info, "grid_size"), sizes_member(info, "workgroup_size"));
    const auto lds = whole_member(info, "group_segment_size");
    dispatch_.shape.shared_bytes = lds ? Quantity::measured(static_cast<double>(*lds)) : Quantity();
    set_times(dispatch_, whole_member(record, "start_timestamp"), whole_member(record, "end_timestamp"));
    dispatch_.counters.clear();
    process_.see(dispatch_);
  }

  Recordings& recordings_;
  Recording& process_;
  RunTimeline* timeline_ = nullptr;
  std::int64_t number_ = 0;                           ///< On the timeline.
  std::map<std::int64_t, std::int64_t> agents_;       ///< Their numbers, by handle.
  std::vector<std::vector<std::string>> operations_;  ///< Their names, by kind and operation.
  std::map<std::int64_t, KernelSymbol> symbols_;
  Dispatch dispatch_;
};

}  // namespace

void read_rocprof_json(Source& source, Recordings& recordings) {
  std::optional<JsonProcess> process;
  const auto to = [&process](void (JsonProcess::*take)(const JsonValue&)) {
    return [&process, take](const JsonValue& item) { (process.value().*take)(item); };
  };
  const SectionVisitors visitors{{"agents", to(&JsonProcess::take_agent)},
                                 {"counters", to(&JsonProcess::take_counter)},
                                 {"strings.buffer_records", to(&JsonProcess::take_operations)},
                                 {"kernel_symbols", to(&JsonProcess::take_symbol)},
                                 {"callback_records.counter_collection", to(&JsonProcess::take_counted_launch)},
                                 {"buffer_records.kernel_dispatch", to(&JsonProcess::take_launch)},
                                 {"buffer_records.memory_copy", to(&JsonProcess::take_copy)},
                                 {"buffer_records.hip_api", to(&JsonProcess::take_host_call)}};
  if (!read_json_sections(source, [&] { process.emplace(source.name(), recordings); }, visitors)) {
    recordings.notes.push_back(
        fmt::format("{}: the file is cut short; the records before its end were read", source.name()));
  }
}

}  // namespace portent::amd
