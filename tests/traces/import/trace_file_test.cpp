#include "traces/file/trace_file.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <cmath>

#include "sim/operations/operation.hpp"
#include "tests/support/schema.hpp"
#include "tests/traces/timeline/reading.hpp"
#include "traces/fields.hpp"
#include "traces/file/trace_names.hpp"

namespace portent::test {
namespace {

int any_below(int end) { return *rc::gen::resize(100, rc::gen::inRange(0, end)); }

/// With a full mantissa, from nanoseconds to exaflops.
double any_amount() { return any_below(1 << 30) / 7.0 * std::pow(10.0, any_below(30) - 18); }

Quantity any_figure() {
  const int state = any_below(4);
  return state < 2 ? Quantity() : state == 2 ? Quantity::measured(any_amount()) : Quantity::derived(any_amount());
}

std::string any_text() {
  std::string text;
  for (int i = any_below(6); i > 0; --i)
    text += *rc::gen::element<std::string>("k", " ", "\"", "\\", "\n", "\x01", "\u00B5", "<int, 3>");
  return text;
}

Kernel any_kernel() {
  Kernel kernel{.name = any_text(), .launches = 1 + any_below(1000)};
  const auto randomise = [](Quantity& figure, Quantity& /*same*/) { figure = any_figure(); };
  if (any_below(4) > 0) for_each_work_figure(kernel, kernel, randomise);
  if (any_below(4) > 0) for_each_observed_figure(kernel, kernel, randomise);
  if (any_below(2) > 0) kernel.shape = {Dim3{1 + any_below(1 << 30), 2, 3}, Dim3{32, 1, 1}, any_figure(), any_figure()};
  for (int i = any_below(3); i > 0; --i) kernel.work.l1_reuse.push_back({any_amount(), any_amount()});
  for (int i = any_below(3); i > 0; --i) kernel.work.l2_reuse.push_back({any_amount(), any_amount()});
  kernel.work.depends_on_made_up_data = any_below(2) > 0;
  kernel.work.has_profiled_traffic = any_below(2) > 0;
  kernel.observed.cold_caches = any_below(2) > 0;
  kernel.is_from_library = any_below(2) > 0;
  if (any_below(2) == 0) return kernel;
  Operation& operation =
      kernel.operation.emplace(Operation{.kind = static_cast<OperationKind>(any_below(4)), .library = any_text()});
  if (any_below(2) > 0) operation.precision = all_precisions.at(any_below(8));
  if (any_below(2) > 0) operation.uses_matrix_units = any_below(2) > 0;
  for (const auto& field : operation_fields) operation.*field.member = any_figure();
  if (!fault_of(operation).empty()) operation = {.kind = operation.kind, .m = operation.m};
  return kernel;
}

Timeline any_timeline(int kernels) {
  Timeline timeline;
  const int events = any_below(6);
  for (int i = 0; i < events; ++i) {
    timeline.events.push_back({any_amount(), any_amount(), any_below(2) * any_amount(), any_below(kernels),
                               any_below(9), any_below(events + 1) - 1, static_cast<std::int16_t>(any_below(8)),
                               static_cast<EventKind>(any_below(8)), any_below(2) > 0});
    timeline.dependences.emplace_back(any_below(events), any_below(events));
  }
  return timeline;
}

Trace any_trace() {
  Trace trace{.tools = {any_text()}, .peak_memory_bytes = any_figure()};
  for (const auto& clue : clue_texts) trace.reference.*clue.second = any_text();
  for (const auto& clue : clue_figures) trace.reference.*clue.second = any_figure().optional();
  const int kernels = 1 + any_below(2);
  for (int i = 0; i < kernels; ++i) trace.kernels.push_back(any_kernel());
  for (int i = any_below(3); i > 0; --i) trace.notes.push_back(any_text());
  if (any_below(2) > 0) trace.timeline = any_timeline(kernels);
  return trace;
}

std::string version_1_file() {
  return Source::open((source_dir() / "tests/traces/import/version-1.json").string()).read_all();
}

std::string version_1_with(std::string_view part, std::string_view replacement) {
  std::string json = version_1_file();
  return json.replace(json.find(part), part.size(), replacement);
}

TEST_CASE("a trace survives writing and reading") {
  CHECK(rc::check([] {
    const Trace trace = any_trace();
    RC_ASSERT(read_text(trace_to_json(trace)) == trace);
  }));
}

TEST_CASE("the table of fields names every figure of a kernel") {
  CHECK(sizeof(Utilisation) == utilisation_fields.size() * sizeof(Quantity));
  CHECK(sizeof(Stalls) == stall_fields.size() * sizeof(Quantity));
  // Each flag is padded to the size of a double.
  CHECK(sizeof(Observation) ==
        observation_fields.size() * sizeof(Quantity) + sizeof(Utilisation) + sizeof(Stalls) + sizeof(double));
  CHECK(sizeof(Work) == (work_fields.size() + all_precisions.size()) * sizeof(Quantity) +
                            2 * sizeof(std::vector<ReusePoint>) + 2 * sizeof(double));
}

TEST_CASE("a file of version 1 stays readable") {
  const Trace trace = read_text(version_1_file());
  CHECK(trace.reference.name == "Tesla T4");
  const Kernel& kernel = trace.kernels.at(0);
  CHECK(kernel.launches == 2);
  CHECK(kernel.shape.grid == Dim3{4096, 1, 1});
  CHECK(kernel.work.fp32_flops == Quantity::measured(2097152));
  CHECK(kernel.work.dram_bytes == Quantity::derived(12582912));
  CHECK_FALSE(kernel.work.fp64_flops);
  CHECK(kernel.observed.stalls.memory == Quantity::derived(0.9));
  CHECK(trace.kernels.at(1).operation->precision == Precision::fp16);
  CHECK(trace.timeline->events.at(0) == Event{0, 0.001, 8388608, -1, 0, -1, 0, EventKind::copy_to_device, true});
  CHECK(trace.timeline->dependences.at(0) == std::pair(2, 3));
  CHECK(read_text(version_1_with(R"("tools")", R"("added_later": [1], "tools")")) == trace);
}

TEST_CASE("what is written fits the schema") {
  if (!has_program("jsonschema")) return;
  Trace trace = read_text(version_1_file());
  Kernel& kernel = trace.kernels.at(0);
  const auto fill = [](Quantity& figure, Quantity& /*same*/) { figure = Quantity::derived(0.5); };
  for_each_work_figure(kernel, kernel, fill);
  for_each_observed_figure(kernel, kernel, fill);
  CHECK(schema_violations("trace", trace_to_json(trace)).empty());
}

TEST_CASE("a bad trace file is refused with its line and value") {
  const auto refuses = [](std::string_view part, std::string_view replacement, std::string_view expected) {
    const std::string message = error_reading(version_1_with(part, replacement));
    CHECK_MESSAGE(contains(message, expected), message);
  };
  refuses(R"("version": 1)", R"("version": 2)", "input:3: /version is '2', which is newer than version 1");
  refuses("2097152", "-1", "input:13: /kernels/0/work/fp32_flops is '-1', which is negative");
  refuses("2097152", "NaN", "input:13: the JSON is malformed");
  refuses("2097152", "1e999", "input:13: the JSON is malformed");
  refuses("2097152", R"("many")", "is not a number");
  refuses(R"("launches": 2)", R"("launches": 0)", "is not a whole number from 1");
  refuses("[4096, 1, 1]", "[4096, 0, 1]", "is not a shape");
  refuses(R"("name": "saxpy")", R"("title": "saxpy")", R"(lacks "name")");
  refuses("[2,3]", "[2,4]", "/timeline/dependences/0/1 is '4'");
  refuses("0,1,-1,1]", "0,1,-1,2]", "/timeline/events/3/6 is '2'");
  refuses("copy_to_device", "teleport", "is not a kind of event");
}

TEST_CASE("a trace file that is cut anywhere is refused") {
  const std::string json = version_1_file();
  for (std::size_t size = 40; size < json.rfind('}'); size += 7)
    CHECK(contains(error_reading(json.substr(0, size)), "cut short"));
}

}  // namespace
}  // namespace portent::test
