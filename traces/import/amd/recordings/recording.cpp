#include "traces/import/amd/recordings/recording.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/measurement.hpp"
#include "base/text.hpp"

namespace portent::amd {
namespace {

constexpr const char* keep_the_file = "give the file as the profiler wrote it, with its parts in their order";

}  // namespace

void Recording::define_counter(std::int64_t number, std::string_view name, std::string_view formula) {
  definitions_[number] = {std::string(name), find_amd_counter(name)};
  if (name == "FETCH_SIZE" && formula.find("RDREQ_128B") != std::string_view::npos) fetch_size_is_whole_ = true;
}

void Recording::read_counter(std::int64_t number, double value, std::vector<Reading>& readings) {
  const auto found = definitions_.find(number);
  if (found == definitions_.end()) {
    throw Error({file_}, fmt::format("a launch has a value of counter {}, which is not described", number),
                keep_the_file);
  }
  Definition& definition = found->second;
  if (!std::exchange(definition.was_read, true)) counter_names_.insert(definition.name);
  if (const std::optional<NamedCounter>& counter = definition.counter) {
    add_reading(readings,
                {counter->id, counter->extent, 0, checked_figure(value, definition.name, file_) * counter->factor});
  }
}

void Recording::add_counted(const Dispatch& dispatch) {
  Dispatch& held = counted_.emplace_back(&*kernel_names_.insert(dispatch.name).first, dispatch).second;
  std::string().swap(held.name);
}

std::optional<CountedFile> Recording::counted() const {
  if (counted_.empty()) return std::nullopt;
  return CountedFile{file_, counter_names_, fetch_size_is_whole_, [this](const DispatchVisitor& visit) {
                       Dispatch dispatch;
                       for (const auto& [name, held] : counted_) {
                         dispatch = held;
                         dispatch.name = *name;
                         visit(dispatch);
                       }
                     }};
}

void Recording::see(const Dispatch& dispatch) {
  if (dispatch.name.empty()) {
    throw Error({file_}, fmt::format("launch {} has no kernel name", dispatch.id), "export the profile again");
  }
  gpus.insert(dispatch.stream.gpu);
  if (!dispatch.duration_s) ++untimed_;
}

std::vector<std::string> Recording::notes() const {
  if (untimed_ == 0) return {};
  return {fmt::format("{}: {} records of launches have no usable timestamps, so their durations are unknown", file_,
                      untimed_)};
}

RunTimeline* Recordings::timeline_for(const Recording& process) {
  if (!wants_timeline) return nullptr;
  if (process.counter_names().empty()) return &timeline;
  if (!wants_counted) return nullptr;
  if (!first_pass_) first_pass_ = process.counter_names();
  return first_pass_ == process.counter_names() ? &slowed_timeline : nullptr;
}

void take_symbol(const std::map<std::int64_t, KernelSymbol>& symbols, std::int64_t number, const Recording& process,
                 Dispatch& dispatch) {
  const auto found = symbols.find(number);
  if (found == symbols.end()) {
    throw Error({process.file()}, fmt::format("launch {} is of kernel {}, which is not described", dispatch.id, number),
                keep_the_file);
  }
  dispatch.name = found->second.name;
  dispatch.shape.registers = found->second.registers;
}

double checked_figure(double value, std::string_view what, const std::string& file) {
  const std::string_view fault = fault_of_measurement(value);
  if (fault.empty()) return value;
  throw Error({file}, fmt::format("{} of {} {}", value, quote(what), fault), "export the profile again");
}

}  // namespace portent::amd
