#include "emulate/launcher/read_journal.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>
#include <fstream>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "emulate/journal.hpp"
#include "traces/import/import.hpp"
#include "traces/import/merge/merge_emulation.hpp"

namespace portent::emulation {
namespace {

class JournalReader {
 public:
  explicit JournalReader(std::string path) : path_(std::move(path)) {}

  JournalContents read() {
    std::ifstream file(path_, std::ios::binary);
    for (RecordHead head; file.read(reinterpret_cast<char*>(&head), sizeof head);) {
      if (head.bytes > limits::line_bytes) refuse();
      body_.resize(head.bytes);
      if (!file.read(body_.data(), head.bytes)) break;
      take(head.kind);
    }
    return finish();
  }

 private:
  /// The mean of the logarithms, so that one cold launch does not outweigh many warm ones.
  struct Revisits {
    double launches = 0;
    double log_bytes = 0;
  };

  [[noreturn]] void refuse() const {
    throw Error({path_}, "the record of the emulation is damaged",
                "check that the program does not write to files that it has not opened");
  }

  template <class Value>
  Value body() const {
    Value value{};
    if (body_.size() != sizeof value) refuse();
    std::memcpy(&value, body_.data(), sizeof value);
    return value;
  }

  void take_event(const EventRecord& record) {
    if (record.event.kind == EventKind::kernel) {
      if (static_cast<std::size_t>(record.event.kernel) >= revisits_.size()) refuse();
      ++contents_.trace.kernels[record.event.kernel].launches;
      Revisits& sum = revisits_[record.event.kernel];
      if (record.revisit_bytes > 0) sum = {sum.launches + 1, sum.log_bytes + std::log(record.revisit_bytes)};
    }
    if (++events_ <= limits::timeline_events) timeline_.events.push_back(record.event);
  }

  void take_kernel() {
    Source source = Source::from_memory(path_, body_);
    Trace one = read_input(source);
    if (one.kernels.size() != 1) refuse();
    contents_.trace.kernels.emplace_back(std::move(one.kernels.front())).launches = 0;
    revisits_.emplace_back();
  }

  void take(RecordKind kind) {
    if (kind == RecordKind::event) take_event(body<EventRecord>());
    if (kind == RecordKind::kernel) take_kernel();
    if (kind == RecordKind::note) contents_.trace.notes.push_back(body_);
    if (kind == RecordKind::peak_memory) contents_.trace.peak_memory_bytes = Quantity::measured(body<double>());
    if (kind == RecordKind::failure) contents_.has_failed = true;
    if (kind == RecordKind::dependence && events_ <= limits::timeline_events) {
      const auto [before, after] = body<std::array<std::int32_t, 2>>();
      timeline_.dependences.emplace_back(before, after);
    }
  }

  JournalContents finish() {
    Trace& trace = contents_.trace;
    trace.tools = {emulation_tool};
    if (!trace.kernels.empty() && trace.kernels.back().launches == 0) trace.kernels.pop_back();
    for (std::size_t i = 0; i < trace.kernels.size(); ++i) {
      const auto [launches, log_bytes] = revisits_[i];
      if (launches > 0)
        trace.kernels[i].work.revisit_bytes = Quantity::derived(std::round(std::exp(log_bytes / launches)));
    }
    if (events_ > limits::timeline_events) {
      trace.notes.push_back(
          fmt::format("the timeline is left out, since it has more than {} events", limits::timeline_events));
    } else if (!trace.kernels.empty()) {
      trace.timeline = std::move(timeline_);
    }
    return std::move(contents_);
  }

  std::string path_;
  std::string body_;
  JournalContents contents_;
  Timeline timeline_{.is_modelled = true};
  std::size_t events_ = 0;
  std::vector<Revisits> revisits_;
};

}  // namespace

JournalContents read_journal(const std::string& path) { return JournalReader(path).read(); }

}  // namespace portent::emulation
