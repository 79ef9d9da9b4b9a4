// The PyTorch profiler's (Kineto's) Chrome trace JSON.

#include "traces/import/pytorch/pytorch_reader.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "base/number.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "sim/operations/operation.hpp"
#include "traces/import/chrome/chrome_events.hpp"
#include "traces/import/chrome/loose_json.hpp"
#include "traces/import/counters/counters.hpp"
#include "traces/import/counters/shape.hpp"
#include "traces/import/kernels/kernel_list.hpp"
#include "traces/import/merge/merge_kernels.hpp"
#include "traces/import/pytorch/launch_log.hpp"
#include "traces/import/pytorch/operators.hpp"
#include "traces/quantity_math.hpp"
#include "traces/weights.hpp"

namespace portent {
namespace {

constexpr const char* only_capture_note =
    "the launches that a graph captured did not run; give this trace beside the one that replays the graph";

std::vector<double> kineto_sizes(ChromeValue value) {
  std::vector<double> sizes;
  sizes.reserve(4);
  for_each_chrome_item(value, [&](ChromeValue item) { sizes.push_back(chrome_amount(item).value_or(0)); });
  return sizes;
}

std::optional<Dim3> kineto_dim3(ChromeValue value) {
  const std::vector<double> sizes = kineto_sizes(value);
  return sizes.size() == 3 ? shape_of(sizes[0], sizes[1], sizes[2]) : std::nullopt;
}

Quantity kineto_quantity(ChromeValue value) {
  const auto amount = chrome_amount(value);
  return amount ? Quantity::measured(*amount) : Quantity();
}

ChromeValue kineto_either(ChromeValue object, std::string_view key, std::string_view older_key) {
  const ChromeValue value = object[key];
  return value.error() == simdjson::SUCCESS ? value : object[older_key];
}

/// Of a list of tensors; 0 for anything else.
double kineto_listed_elements(ChromeValue value) {
  double sum = 0;
  for_each_chrome_item(value, [&](ChromeValue item) {
    if (item.is_array()) sum += elements_of(kineto_sizes(item));
  });
  return sum;
}

std::vector<OperatorInput> kineto_inputs(ChromeValue args) {
  std::vector<OperatorInput> inputs;
  inputs.reserve(4);
  for_each_chrome_item(kineto_either(args, "Input Dims", "Input dims"), [&](ChromeValue sizes) {
    inputs.push_back({.sizes = kineto_sizes(sizes), .listed_elements = kineto_listed_elements(sizes)});
  });
  const auto fill = [&](std::string_view key, auto set) {
    auto input = inputs.begin();
    for_each_chrome_item(args[key], [&](ChromeValue item) {
      if (input != inputs.end()) set(*input++, item);
    });
  };
  fill("Input type", [](OperatorInput& input, ChromeValue item) { input.type = chrome_text(item); });
  fill("Concrete Inputs", [](OperatorInput& input, ChromeValue item) { input.value = chrome_text(item); });
  fill("Input Strides", [](OperatorInput& input, ChromeValue item) { input.strides = kineto_sizes(item); });
  return inputs;
}

/// What NCCL's kernels record of their collective.
std::optional<Operation> kineto_collective(ChromeValue args) {
  const std::optional<Collective> collective = collective_in(chrome_text(args["Collective name"]));
  if (!collective) return std::nullopt;
  const double elements =
      std::max(chrome_amount(args["In msg nelems"]).value_or(0), chrome_amount(args["Out msg nelems"]).value_or(0));
  const Quantity gpus = kineto_quantity(args["Group size"]);
  return Operation{.kind = OperationKind::communication,
                   .bytes = if_positive(Quantity::measured(elements * scalar_bytes(chrome_text(args["dtype"])))),
                   .collective = collective,
                   .gpus = gpus.value_or(0) >= 1 ? Quantity::measured(std::floor(*gpus)) : Quantity()};
}

DeviceClues kineto_clues(ChromeValue properties) {
  DeviceClues clues{.name = std::string(chrome_text(properties["name"])), .sms = chrome_amount(properties["numSms"])};
  if (const auto bytes = chrome_amount(properties["totalGlobalMem"])) clues.memory_gib = *bytes / gibi;
  const bool is_amd = chrome_number(properties["warpSize"]) == 64 || contains_ignoring_case(clues.name, "AMD") ||
                      contains_ignoring_case(clues.name, "Radeon");
  clues.vendor = is_amd ? "amd" : "nvidia";
  // ROCm's "compute capability" is the start of the gfx number, which does not identify an architecture.
  const auto major = chrome_id(properties["computeMajor"]);
  const auto minor = chrome_id(properties["computeMinor"]);
  if (!is_amd && major && minor) clues.architecture = fmt::format("sm_{}{}", *major, *minor);
  return clues;
}

class KinetoReader {
 public:
  explicit KinetoReader(Source& source) : name_(source.name()) {
    const TraceEnvelope envelope =
        for_each_chrome_event(source, [this](const ChromeEvent& event) { read_event(event); });
    is_cut_ = envelope.is_cut;
    losses_ = envelope.losses;
    simdjson::dom::parser parser;
    const ChromeValue rest = parser.parse(strict_json_of(envelope.json));
    if (rest.error() != simdjson::SUCCESS) {
      throw Error({name_}, "the JSON around the events is damaged", "export the trace again");
    }
    read_devices(rest["deviceProperties"]);
    launches_.close();
  }

  const LaunchLog& launches() const { return launches_; }

  Trace finish(const std::vector<GraphCapture>& captures) {
    for (const auto& [thread, span] : operator_spans_) {
      builder_.add_host_call({.span = {span.start_ns, span.start_ns}, .thread = thread});
      builder_.add_host_call({.span = {span.end_ns, span.end_ns}, .thread = thread});
    }
    const ReplayCount replays = launches_.flush(captures, trace_.reference.vendor, builder_);
    builder_.finish(trace_);
    merge_kernels(trace_, ranges_.take(), std::nullopt);
    if (trace_.kernels.empty()) refuse_without_kernels();
    for (const std::string& loss : losses_) note(loss);
    if (untimed_ > 0) note(fmt::format("{} GPU event(s) without a usable time were left out", untimed_));
    note_graphs(replays, !captures.empty());
    // Training multiplies by activations too, and may hold only a shard of each weight.
    if (!trace_.peak_memory_bytes && !trains_) trace_.peak_memory_bytes = least_weight_bytes(trace_);
    return std::move(trace_);
  }

 private:
  void note(const std::string& text) { trace_.notes.push_back(fmt::format("{}: {}", name_, text)); }

  [[noreturn]] void refuse_without_kernels() const {
    if (launches_.is_only_capture())
      throw Error({name_}, "the trace holds only the capture of a graph",
                  "give it beside the trace that replays the graph; for `compare`, join the two with `portent import`");
    if (!is_cut_ && !losses_.empty())
      throw Error({name_}, "the trace has no kernel events, and " + losses_[0], "export it again");
    throw Error({name_}, is_cut_ ? "the trace is cut short before its first kernel" : "the trace has no kernel events",
                "profile with activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA] and export it again");
  }

  void note_graphs(const ReplayCount& replays, bool has_captures) {
    if (launches_.is_only_capture()) {
      note(only_capture_note);
    } else if (has_captures && replays.all == 0) {
      note("it replays no graph, so the capture is not used");
    } else if (replays.without_shapes > 0) {
      note(fmt::format("{} of {} graph launch(es) have no shapes; {}", replays.without_shapes, replays.all,
                       has_captures ? "no capture fits them, or several that differ do"
                                    : "add the trace of the graph's capture as another input"));
    }
  }

  void read_event(const ChromeEvent& event) {
    const std::string_view category = chrome_text(event.cat);
    const auto is = [category](std::string_view name, std::string_view other) {
      return category == name || category == other;
    };
    if (category == "python_function" || category == "ac2g") return;
    const std::string_view name = chrome_text(event.name);
    if (name == "[memory]") return read_memory(event.args);
    if (chrome_text(event.ph) != "X") return;
    if (category == "cuda_profiler_range") return read_range(name, event.args);
    if (category == "cuda_sync") return read_synchronisation(name, event.args);

    const bool is_kernel = is("kernel", "Kernel");
    const bool is_on_gpu = is_kernel || is("gpu_memcpy", "Memcpy") || is("gpu_memset", "Memset");
    const std::optional<Span> times = chrome_span(event);
    if (!times) {
      if (is_on_gpu) ++untimed_;
      return;
    }
    const Span span = *times;
    if (is_on_gpu) return read_gpu_event(is_kernel, name, span, event);
    if (category == "user_annotation" || (category != "gpu_user_annotation" && name.starts_with("ProfilerStep#")))
      builder_.add_range(name, span, 0);
    if (category == "user_annotation") return launches_.add_annotation(name, span);
    if (is("cpu_op", "Operator")) return read_operator(name, span, event);
    if (is("cuda_runtime", "Runtime") || category == "cuda_driver") read_call(name, span, event);
  }

  void read_gpu_event(bool is_kernel, std::string_view name, const Span& span, const ChromeEvent& event) {
    const ChromeValue args = event.args;
    GpuActivity activity{.span = span,
                         .stream = {.gpu = chrome_id(args["device"]).value_or(chrome_id(event.pid).value_or(0)),
                                    .stream = chrome_id(args["stream"]).value_or(chrome_id(event.tid).value_or(0))},
                         .correlation = chrome_id(args["correlation"])};
    if (is_kernel) {
      gpus_.insert(activity.stream.gpu);
      const LaunchShape shape{kineto_dim3(args["grid"]), kineto_dim3(args["block"]),
                              kineto_quantity(args["registers per thread"]), kineto_quantity(args["shared memory"])};
      return launches_.add_launch(name, shape, activity, chrome_id(kineto_either(args, "External id", "external id")),
                                  kineto_collective(args));
    }
    if (is_copy_within_host(name)) return;
    activity.kind = transfer_kind(name).value_or(EventKind::copy_on_device);
    activity.bytes = chrome_amount(args["bytes"]).value_or(0);
    activity.pageable = name.find("Pageable") != std::string_view::npos;
    builder_.add_transfer(activity);
  }

  void read_call(std::string_view name, const Span& span, const ChromeEvent& event) {
    const HostCall call{.name = name,
                        .span = span,
                        .thread = chrome_id(event.tid).value_or(0),
                        .correlation = chrome_id(event.args["correlation"])};
    if (trace_.reference.vendor.empty()) trace_.reference.vendor = name.starts_with("hip") ? "amd" : "nvidia";
    builder_.add_host_call(call);
    launches_.add_call(call, chrome_text(event.args["kernel"]),
                       {kineto_dim3(event.args["grid"]), kineto_dim3(event.args["block"])});
  }

  void read_operator(std::string_view name, const Span& span, const ChromeEvent& event) {
    const std::int64_t thread = chrome_id(event.tid).value_or(0);
    Span& all = operator_spans_.try_emplace(thread, span).first->second;
    all = {std::min(all.start_ns, span.start_ns), std::max(all.end_ns, span.end_ns)};
    trains_ = trains_ || name.starts_with("autograd::engine");
    if (!is_known_operator(name)) return;
    const ChromeValue args = event.args;
    launches_.add_operator(span, thread, chrome_id(kineto_either(args, "External id", "external id")),
                           work_of_operator(name, kineto_inputs(args)));
  }

  void read_synchronisation(std::string_view name, ChromeValue args) {
    const auto correlation = chrome_id(args["correlation"]);
    if (!correlation) return;
    const auto stream = [&](std::string_view key) {
      const std::int64_t id = chrome_id(args[key]).value_or(-1);
      return id < 0 ? std::nullopt
                    : std::optional(StreamId{.gpu = chrome_id(args["device"]).value_or(0), .stream = id});
    };
    builder_.add_synchronisation({.correlation = *correlation,
                                  .awaited = stream(name == "Stream Sync" ? "stream" : "wait_on_stream"),
                                  .recorded_by = chrome_id(args["wait_on_cuda_event_record_corr_id"]),
                                  .waiting = name == "Stream Wait Event" ? stream("stream") : std::nullopt});
  }

  /// In counter mode a range stands for a launch. Its `dur` is the profiler's time, not the kernel's.
  void read_range(std::string_view name, ChromeValue args) {
    simdjson::dom::object fields;
    if (args.get(fields) != simdjson::SUCCESS) return;
    Counters counters;
    for (const auto& field : fields) {
      const auto id = find_counter(field.key);
      const auto value = chrome_amount(args[field.key]);
      if (id && value) counters.set(*id, *value * base_unit_factor(*id, "").value_or(1));
    }
    Kernel kernel{.name = std::string(name)};
    apply_counters(counters, kernel, trace_.reference);
    ranges_.add(kernel);
  }

  void read_memory(ChromeValue args) {
    const bool is_on_cpu = chrome_id(args["Device Type"]).value_or(0) == 0;
    const auto bytes = chrome_amount(args["Total Allocated"]);
    if (!is_on_cpu && bytes > trace_.peak_memory_bytes.optional())
      trace_.peak_memory_bytes = Quantity::measured(*bytes);
  }

  /// The GPU that ran the kernels. ROCm numbers them otherwise in events, so the first stands in.
  void read_devices(ChromeValue devices) {
    std::optional<DeviceClues> first;
    std::optional<DeviceClues> used;
    for_each_chrome_item(devices, [&](ChromeValue properties) {
      const DeviceClues clues = kineto_clues(properties);
      if (!first) first = clues;
      if (!gpus_.contains(chrome_id(properties["id"]).value_or(-1))) return;
      if (used && used->name != clues.name) note(mixed_gpus_note(used->name, clues.name));
      if (!used) used = clues;
    });
    if (first) trace_.reference = used.value_or(*first);
  }

  std::string name_;
  std::vector<std::string> losses_;
  Trace trace_{.tools = {"pytorch"}};
  TimelineBuilder builder_;
  LaunchLog launches_;
  KernelList ranges_;
  std::map<std::int64_t, Span> operator_spans_;  ///< By thread: from its first operator to its last.
  std::set<std::int64_t> gpus_;
  std::size_t untimed_ = 0;
  bool is_cut_ = false;
  bool trains_ = false;
};

int recognise_kineto(std::string_view head) {
  const auto has = [head](std::string_view part) { return head.find(part) != std::string_view::npos; };
  const std::string_view text = trim(head);
  if (text.starts_with('{'))
    return has("\"traceEvents\"") || has("\"deviceProperties\"") || has("\"distributedInfo\"") ? 2 : 0;
  return text.starts_with('[') && has("\"ph\"") && has("\"ts\"") ? 2 : 0;
}

}  // namespace

std::vector<Trace> read_pytorch(std::span<Source> sources) {
  std::deque<KinetoReader> readers(sources.begin(), sources.end());
  std::vector<GraphCapture> captures;
  for (const KinetoReader& reader : readers)
    std::ranges::copy(reader.launches().captures(), std::back_inserter(captures));
  const auto is_capture = [](const KinetoReader& reader) { return reader.launches().is_only_capture(); };
  const bool has_run = !std::ranges::all_of(readers, is_capture);
  std::vector<Trace> traces;
  for (KinetoReader& reader : readers) {
    if (!has_run || !is_capture(reader)) traces.push_back(reader.finish(captures));
  }
  return traces;
}

Reader pytorch_reader() {
  return {"PyTorch profiler JSON", recognise_kineto,
          [](Source& source) { return std::move(read_pytorch({&source, 1}).front()); }};
}

bool is_only_capture(const Trace& trace) {
  return std::ranges::any_of(trace.notes, [](const std::string& note) { return note.ends_with(only_capture_note); });
}

}  // namespace portent
