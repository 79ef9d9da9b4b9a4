#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "tests/traces/timeline/reading.hpp"

namespace portent::test {
namespace {

std::string xla_trace() { return Source::open(source_dir() / "tests/fuzz/seeds/xla.json").read_all(); }

TEST_CASE("a trace of XLA gives the work on its streams, and not the lines that sum it up") {
  const Trace trace = read_text(xla_trace());
  CHECK(trace.tools == std::vector<std::string>{"xla"});
  CHECK(trace.reference.vendor == "nvidia");
  CHECK(trace.notes.empty());
  REQUIRE(trace.kernels.size() == 1);
  CHECK(kernel_time_s(trace) == near(70.25e-6));
  CHECK(trace.kernels[0].shape ==
        LaunchShape{Dim3{512, 2, 1}, Dim3{128, 1, 1}, Quantity::measured(18), Quantity::measured(64)});
  const std::vector<Event>& events = trace.timeline->events;
  CHECK(std::ranges::count(events, EventKind::copy_to_device, &Event::kind) == 1);
  CHECK(events[0].bytes == 4096);
  CHECK(events[0].pageable);
  CHECK(events[events[1].cause].start_s == near(6e-6));
  CHECK(events.back().kind == EventKind::host_wait);
  CHECK(trace.timeline->ranges.at(0).name == "train");
}

TEST_CASE("XLA writes the details of a fill with a capital") {
  std::string text = boost::replace_all_copy(xla_trace(), "MemcpyH2D", "Memset");
  boost::replace_all(text, "memcpy_details", "Memset_details");
  boost::replace_all(text, "size:4096", "num_bytes:512");
  const Event fill = read_text(text).timeline->events.at(0);
  CHECK(fill.kind == EventKind::fill);
  CHECK(fill.bytes == 512);
}

TEST_CASE("ids may be written with a point") {
  CHECK(read_text(boost::replace_all_copy(xla_trace(), R"("pid":1,)", R"("pid":1.0,)")) == read_text(xla_trace()));
}

TEST_CASE("on ROCm a trace of XLA has LDS and no registers") {
  const Trace trace =
      read_text(boost::replace_first_copy(xla_trace(), "regs:18 static_shared:16 dynamic_shared:48", " group_mem:256"));
  CHECK(trace.reference.vendor == "amd");
  CHECK(*trace.kernels.at(0).shape.shared_bytes == 256);
  CHECK(!trace.kernels.at(0).shape.registers);
}

TEST_CASE("a trace of XLA from a TPU, or with an impossible size, is refused") {
  CHECK(contains(error_reading(boost::replace_all_copy(xla_trace(), "GPU:0", "TPU:0")), "no kernel on a GPU"));
  CHECK(contains(error_reading(boost::replace_all_copy(xla_trace(), "size:4096", "size:1e308")),
                 "too large to be a measurement"));
}

}  // namespace
}  // namespace portent::test
