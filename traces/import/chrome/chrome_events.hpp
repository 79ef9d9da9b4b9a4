#pragma once

#include <simdjson.h>

#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/number.hpp"
#include "traces/import/chrome/event_batches.hpp"
#include "traces/import/timeline/timeline_builder.hpp"

/// The events of a Chrome trace, which PyTorch and XLA write. A value that is absent or of another type gives nothing.
namespace portent {

using ChromeValue = simdjson::simdjson_result<simdjson::dom::element>;

inline std::string_view chrome_text(ChromeValue value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

inline std::optional<double> chrome_number(ChromeValue value) {
  double number = 0;
  if (value.get(number) == simdjson::SUCCESS) return number;
  return value.is_string() ? parse_number(chrome_text(value)) : std::nullopt;
}

inline std::optional<double> chrome_amount(ChromeValue value) {
  const auto number = chrome_number(value);
  return number && *number >= 0 ? number : std::nullopt;
}

/// Older versions write ids as text, such as "stream 7", and a data frame writes them as 7.0.
inline std::optional<std::int64_t> chrome_id(ChromeValue value) {
  std::int64_t id = 0;
  if (value.get(id) == simdjson::SUCCESS) return id;
  if (double real = 0; value.get(real) == simdjson::SUCCESS && std::abs(real) < 0x1p53 && real == std::floor(real))
    return static_cast<std::int64_t>(real);
  const std::string_view text = chrome_text(value);
  return text.empty() ? std::nullopt : parse_integer(text.substr(text.rfind(' ') + 1));
}

/// `ts` and `dur` are microseconds whatever displayTimeUnit says.
inline std::optional<std::int64_t> chrome_nanoseconds(ChromeValue value) {
  const auto microseconds = chrome_number(value);
  if (!microseconds || std::abs(*microseconds) > 4e15) return std::nullopt;
  const double whole = std::floor(*microseconds);
  return static_cast<std::int64_t>(whole) * 1000 + std::llround((*microseconds - whole) * 1000);
}

/// Calls `visit` with each item of an array; with none for any other value.
template <class Visit>
void for_each_chrome_item(ChromeValue value, Visit visit) {
  simdjson::dom::array items;
  if (value.get(items) != simdjson::SUCCESS) return;
  for (const simdjson::dom::element item : items) visit(ChromeValue(simdjson::dom::element(item)));
}

/// An event's fields, found in one pass over it.
struct ChromeEvent {
  ChromeValue ph, cat, name, pid, tid, ts, dur, args;
};

inline ChromeEvent chrome_event(ChromeValue value) {
  ChromeEvent event;
  simdjson::dom::object fields;
  if (value.get(fields) != simdjson::SUCCESS) return event;
  for (simdjson::dom::key_value_pair field : fields) {
    const auto take = [&field](std::string_view key, ChromeValue& member) {
      if (field.key == key) member = simdjson::dom::element(field.value);
    };
    take("ph", event.ph);
    take("cat", event.cat);
    take("name", event.name);
    take("pid", event.pid);
    take("tid", event.tid);
    take("ts", event.ts);
    take("dur", event.dur);
    take("args", event.args);
  }
  return event;
}

/// Nothing unless the event has both times.
inline std::optional<Span> chrome_span(const ChromeEvent& event) {
  const auto start_ns = chrome_nanoseconds(event.ts);
  const auto duration_ns = chrome_nanoseconds(event.dur);
  return start_ns && duration_ns ? std::optional(Span{*start_ns, *start_ns + *duration_ns}) : std::nullopt;
}

/// Streams the trace, and calls `visit` with each event. Throws Error.
template <class Visit>
TraceEnvelope for_each_chrome_event(Source& source, Visit visit) {
  simdjson::dom::parser parser;
  return read_event_batches(source, [&](const std::string& batch) {
    const ChromeValue events = parser.parse(batch);
    for_each_chrome_item(events, [&](ChromeValue event) { visit(chrome_event(event)); });
    return events.error() == simdjson::SUCCESS;
  });
}

}  // namespace portent
