#include <algorithm>

#include "tests/traces/timeline/databases.hpp"

namespace portent::test {
namespace {

std::string nvvp_tables() { return Source::open(source_dir() / "tests/fuzz/seeds/nvvp.sql").read_all(); }

TEST_CASE("nvprof's database gives launches, copies, waits, ranges and the GPU") {
  const Trace trace = read_database(nvvp_tables());
  CHECK(trace == import_trace({source_dir() / "tests/fuzz/seeds/nvvp.db"}));
  CHECK(trace.reference.name == "Tesla P100-PCIE-16GB");
  CHECK(trace.reference.max_core_mhz == 1328.5);
  REQUIRE(trace.kernels.size() == 1);
  const Kernel& kernel = trace.kernels[0];
  CHECK(kernel.name == "scale(float*)");
  CHECK(kernel_time_s(trace) == near(60e-6));
  CHECK(kernel.shape.grid == Dim3{64, 2, 1});
  CHECK(*kernel.shape.shared_bytes == 128);
  const std::vector<Event>& events = trace.timeline->events;
  CHECK(events[0].kind == EventKind::copy_to_device);
  CHECK(events[0].bytes == 65536);
  CHECK(events[0].pageable);
  CHECK(events[events[1].cause].start_s == near(12e-6));
  CHECK(std::ranges::count(events, EventKind::host_wait, &Event::kind) == 2);
  CHECK(trace.timeline->ranges.at(0).name == "solve");
  CHECK(trace.timeline->ranges.at(0).duration_s == near(72e-6));
}

TEST_CASE("nvprof's database says what it lacks") {
  CHECK(contains(error_of([] { read_database(nvvp_tables() + "DELETE FROM CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL"); }),
                 "database of nvprof holds no kernel"));
  CHECK(contains(read_database(nvvp_tables() + "CREATE TABLE CUPTI_ACTIVITY_KIND_METRIC AS SELECT 1 AS id").notes.at(0),
                 "counters"));
}

}  // namespace
}  // namespace portent::test
