// The Chrome trace JSON of XLA's profiler, which JAX and TensorFlow write as NAME.trace.json.gz.

#include <fmt/format.h>

#include <cctype>
#include <set>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "traces/import/chrome/chrome_events.hpp"
#include "traces/import/counters/shape.hpp"
#include "traces/import/reader.hpp"
#include "traces/quantity_math.hpp"

namespace portent {
namespace {

/// A value in "regs:24 static_shared:0 grid:4096,1,1"; empty if the key is not there.
std::string_view xla_detail(std::string_view details, std::string_view key) {
  for (std::size_t at = details.find(key); at != std::string_view::npos; at = details.find(key, at + 1)) {
    const std::string_view rest = details.substr(at + key.size());
    if ((at == 0 || details[at - 1] == ' ') && rest.starts_with(':')) return rest.substr(1, rest.find(' ') - 1);
  }
  return {};
}

Quantity xla_amount(std::string_view details, std::string_view key) {
  const std::optional<double> value = parse_number(xla_detail(details, key));
  return value ? Quantity::measured(*value) : Quantity();
}

std::optional<EventKind> xla_transfer_kind(std::string_view name) {
  if (name.starts_with("Memset")) return EventKind::fill;
  if (name == "MemcpyH2D") return EventKind::copy_to_device;
  if (name == "MemcpyD2H") return EventKind::copy_to_host;
  if (name == "MemcpyP2P") return EventKind::copy_between_devices;
  return name == "MemcpyD2D" || name == "MemcpyOther" ? std::optional(EventKind::copy_on_device) : std::nullopt;
}

/// On the host, CUDA's launches and copies bear the name of what they queue, and its other calls their own.
std::string_view xla_call_name(std::string_view name, ChromeValue args) {
  const bool is_of_api = name.starts_with("hip") || (name.size() > 2 && name.starts_with("cu") &&
                                                     std::isupper(static_cast<unsigned char>(name[2])) != 0);
  if (is_of_api) return name;
  return xla_detail(chrome_text(args["memcpy_details"]), "async") == "0" ? "Memcpy" : "Launch";
}

class XlaReader {
 public:
  Trace read(Source& source) {
    const TraceEnvelope envelope =
        for_each_chrome_event(source, [this](const ChromeEvent& event) { read_event(event); });
    const auto note = [&](std::string_view text) {
      trace_.notes.push_back(fmt::format("{}: {}", source.name(), text));
    };
    for (const std::string& loss : envelope.losses) note(loss);
    if (events_ == viewer_events || events_ == 5 * viewer_events)
      note(fmt::format("it has just the {} events at which XLA cuts a trace, so the end of the run is probably lost",
                       events_));
    if (untimed_ > 0) note(fmt::format("{} GPU event(s) without a usable time were left out", untimed_));
    builder_.finish(trace_);
    if (trace_.kernels.empty()) {
      throw Error({source.name()},
                  envelope.is_cut ? "the trace is cut short before its first kernel"
                                  : "this trace of JAX or XLA has no kernel on a GPU",
                  "trace a run on a GPU, and end it with block_until_ready()");
    }
    return std::move(trace_);
  }

 private:
  static constexpr std::size_t viewer_events = 1'000'000;

  /// The names of processes and threads come before their events. A GPU's other threads only sum up its streams.
  void read_event(const ChromeEvent& event) {
    const std::string_view phase = chrome_text(event.ph);
    const std::string_view name = chrome_text(event.name);
    const StreamId lane{.gpu = chrome_id(event.pid).value_or(0), .stream = chrome_id(event.tid).value_or(0)};
    if (phase == "M") {
      const std::string_view title = chrome_text(event.args["name"]);
      if (name == "process_name" && title.find("/device:GPU:") != std::string_view::npos) gpus_.insert(lane.gpu);
      if (name == "thread_name" && !title.starts_with("Stream #")) other_lanes_.insert(lane);
    }
    if (phase != "X") return;
    ++events_;
    const std::optional<Span> span = chrome_span(event);
    if (!gpus_.contains(lane.gpu)) {
      if (span) read_host_event(name, *span, lane.stream, event.args);
    } else if (!other_lanes_.contains(lane)) {
      if (span)
        read_gpu_event(name, {.span = *span, .stream = lane, .correlation = chrome_id(event.args["correlation_id"])},
                       event.args);
      if (!span) ++untimed_;
    }
  }

  void read_host_event(std::string_view name, const Span& span, std::int64_t thread, ChromeValue args) {
    if (const std::optional<std::int64_t> correlation = chrome_id(args["correlation_id"])) {
      builder_.add_host_call(
          {.name = xla_call_name(name, args), .span = span, .thread = thread, .correlation = correlation});
    } else if (chrome_id(args["step_num"])) {
      builder_.add_range(name, span, 0);
    }
  }

  void read_gpu_event(std::string_view name, GpuActivity activity, ChromeValue args) {
    if (const std::optional<EventKind> kind = xla_transfer_kind(name)) {
      std::string_view details;
      for (const char* key : {"memcpy_details", "Memset_details", "memset_details"}) {
        if (details.empty()) details = chrome_text(args[key]);
      }
      activity.kind = *kind;
      activity.bytes = first_known({xla_amount(details, "size"), xla_amount(details, "num_bytes")}).value_or(0);
      activity.pageable = contains_ignoring_case(details, "pageable");
      return builder_.add_transfer(activity);
    }
    const std::string_view details = chrome_text(args["kernel_details"]);
    if (details.empty()) return;
    const Quantity lds_bytes = xla_amount(details, "group_mem");
    const Quantity registers = if_positive(xla_amount(details, "regs"));
    if (lds_bytes || (registers && trace_.reference.vendor.empty()))
      trace_.reference.vendor = lds_bytes ? "amd" : "nvidia";
    kernel_.name = name;
    kernel_.shape = {
        parse_shape(xla_detail(details, "grid")), parse_shape(xla_detail(details, "block")), registers,
        first_known({lds_bytes, xla_amount(details, "static_shared") + xla_amount(details, "dynamic_shared")})};
    builder_.add_launch(kernel_, activity);
  }

  Trace trace_{.tools = {"xla"}};
  TimelineBuilder builder_;
  Kernel kernel_;
  std::set<std::int64_t> gpus_;
  std::set<StreamId> other_lanes_;
  std::size_t events_ = 0;
  std::size_t untimed_ = 0;
};

int recognise_xla(std::string_view head) {
  const auto has = [head](std::string_view part) { return head.find(part) != std::string_view::npos; };
  return trim(head).starts_with('{') && has("\"traceEvents\"") && (has("/device:GPU:") || has("/host:CPU")) &&
                 !has("\"schemaVersion\"")
             ? 3
             : 0;
}

}  // namespace

Reader xla_reader() {
  return {"JAX or XLA trace JSON", recognise_xla, [](Source& source) { return XlaReader().read(source); }};
}

}  // namespace portent
