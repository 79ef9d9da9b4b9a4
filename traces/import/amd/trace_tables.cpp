#include <map>
#include <string>

#include "base/formats/csv.hpp"
#include "base/number.hpp"
#include "traces/import/amd/layouts.hpp"
#include "traces/import/amd/parts.hpp"
#include "traces/import/counters/cells.hpp"
#include "traces/import/counters/vocabulary.hpp"

namespace portent::amd {
namespace {

// Calls `visit(span, correlation)` for each row that has its times.
template <class Visit>
void for_each_timed_row(CsvReader& table, Visit visit) {
  const auto start = table.header().find("Start_Timestamp");
  const auto end = table.header().find("End_Timestamp");
  const auto correlation = table.header().find("Correlation_Id");
  while (table.next_row()) {
    const auto start_ns = timestamp_of(table, start);
    const auto end_ns = timestamp_of(table, end);
    if (start_ns && end_ns) visit(Span{*start_ns, *end_ns}, parse_integer(table.text(correlation)));
  }
}

void add_copies(Source& source, std::int64_t process, RunTimeline& timeline) {
  CsvReader table(source);
  find_table(table, Layout::copies);
  const Header& header = table.header();
  const auto direction = header.find("Direction");
  const auto from = header.find("Source_Agent_Id");
  const auto to = header.find("Destination_Agent_Id");
  const auto stream = header.find("Stream_Id");
  const auto bytes = header.find_any({"Bytes", "Size"});
  for_each_timed_row(table, [&](Span span, std::optional<std::int64_t> correlation) {
    const auto size = bytes ? counter_in_cell(table, *bytes, counter::l2_traffic, "") : std::nullopt;
    timeline.add_copy(process, {.direction = table.text(direction),
                                .span = span,
                                .from_agent = trailing_number(table.text(from)),
                                .to_agent = trailing_number(table.text(to)),
                                .stream = trailing_number(table.text(stream)),
                                .correlation = correlation,
                                .bytes = size.value_or(0)});
  });
}

void add_host_calls(Source& source, std::int64_t process, RunTimeline& timeline) {
  CsvReader table(source);
  find_table(table, Layout::host_calls);
  const auto function = table.header().find("Function");
  const auto thread = table.header().find("Thread_Id");
  for_each_timed_row(table, [&](Span span, std::optional<std::int64_t> correlation) {
    timeline.add_host_call({table.text(function), span, process, trailing_number(table.text(thread)), correlation});
  });
}

}  // namespace

void add_trace_tables(std::vector<DispatchTable>& tables, const std::vector<Source*>& copies,
                      const std::vector<Source*>& host_calls, RunTimeline& timeline) {
  // Kernel and copy traces do not name their process.
  std::map<std::string, std::int64_t> processes;
  const auto process_of = [&](const std::string& file) {
    const auto [entry, is_new] = processes.try_emplace(process_stem_of(file));
    if (is_new) entry->second = timeline.new_process();
    return entry->second;
  };
  for (DispatchTable& table : tables) {
    const std::int64_t process = process_of(table.file());
    for (; table.current() != nullptr; table.next()) timeline.add_launch(process, *table.current());
  }
  for (Source* source : copies) add_copies(*source, process_of(source->name()), timeline);
  for (Source* source : host_calls) add_host_calls(*source, process_of(source->name()), timeline);
}

}  // namespace portent::amd
