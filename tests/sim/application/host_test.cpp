#include "api/prepare.hpp"
#include "sim/advice/assume.hpp"
#include "sim/advice/port/port.hpp"
#include "sim/compare/run.hpp"
#include "tests/sim/application/run.hpp"
#include "tests/support/support.hpp"
#include "traces/file/trace_file.hpp"

namespace portent {
namespace {

using namespace test;

/// The host takes 205 us, and the last kernel 10 us after it.
Trace host_bound() {
  Trace trace = Run().kernel(0, 5, 15).kernel(100, 105, 115).kernel(200, 205, 215).trace();
  trace.reference.spec = "a100-sxm4-40gb";
  return trace;
}

TEST_CASE("host time has an interval, and can be scaled") {
  const Trace trace = host_bound();
  const PreparedRun run = prepare_run(trace, builtin_catalog());
  const Range wall_s = *predict_run(run, {gpu()}).devices[0].wall_s;
  CHECK(wall_s.value == us(215));
  CHECK(*wall_s.high >= (205 * builtin_constants().host_spread + 10) * 0.999e-6);
  CHECK(*wall_s.low <= (205 / builtin_constants().host_spread + 10) * 1.001e-6);
  const Prediction faster = advice::predict_supposing(run, {gpu()}, {advice::parse_supposition("host=0.5")});
  CHECK(faster.devices[0].wall_s->value == us(102.5 + 10));
  CHECK(faster.devices[0].warnings.empty());

  const Range ported_s =
      advice::study_port(run, gpu(), {.suppositions = {advice::parse_supposition("host=0.5")}}).ported_s.value();
  CHECK(ported_s.value == us(102.5 + 10));
  CHECK(*ported_s.high == doctest::Approx(*faster.devices[0].wall_s->high));
}

TEST_CASE("no CPU shortens the gap between two queued kernels") {
  const Trace trace = Run().kernel(0, 0, 100).kernel(10, 104, 204).trace();
  CHECK(Application(trace, gpu()).replay(std::vector(trace.kernels.size(), 1.0), gpu(), false, {.host = 0.5}).wall_s ==
        us(204));
}

TEST_CASE("a wait for work from before the trace is the GPU's, not the host's") {
  const Trace trace = Run().kernel(0, 40000, 40100).call("cudaStreamSynchronize", 10, 40100).trace();
  CHECK(replayed(trace, 1).wall_s == us(40100));
  CHECK(replayed(trace, 0.5).wall_s == us(20050));
  CHECK(replayed(trace, 0.5).kernels_s == us(20050));
  // A call that itself takes long, as the first does while it loads its module, is the host's.
  CHECK(replayed(Run().call("cudaLaunchKernel", 0, 40000).queued_kernel(40000, 40100).trace(), 0.5).wall_s ==
        us(40050));
}

TEST_CASE("that work draws the power of the recorded kernels") {
  Trace trace = Run().kernel(0, 40000, 40100).trace();
  trace.reference.spec = "a100-sxm4-40gb";
  const Prediction prediction = predict(trace, builtin_catalog(), {gpu()});
  CHECK(relative_error(procurement::workload_of("", 1, trace, prediction).runs[0].energy_j->value,
                       401 * prediction.devices[0].energy_j->value) < 1e-6);
}

TEST_CASE("where the host decides a ranking, that is said first") {
  const std::string trace = trace_to_json(host_bound());
  CHECK(run_portent({"compare", "-", "-d", "t4", "-d", "l4"}, trace).out.starts_with("The host, not the GPU, decides"));
  CHECK_FALSE(contains(run_portent({"compare", "-", "-d", "t4", "-d", "l4", "--gpu-time"}, trace).out, "host"));
}

TEST_CASE("the blocking copy of a real decode step does not decide its ranking") {
  const auto path = shared_path("exports/kineto/sglang-decode.json.gz");
  if (!path) return;
  const Outcome outcome = run_portent({"compare", path->string(), "-d", "h100-sxm", "-d", "b200"});
  CHECK(contains(outcome.err, "waits for GPU work from before the trace"));
  CHECK_FALSE(contains(outcome.out, "The host, not the GPU"));
}

}  // namespace
}  // namespace portent
