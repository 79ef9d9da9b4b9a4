#include <fmt/format.h>

#include "base/text.hpp"
#include "sim/operations/operation.hpp"
#include "tests/traces/timeline/reading.hpp"
#include "traces/coverage.hpp"

// The traces here are made up; shapes and work are worked out by arithmetic.
namespace portent {
namespace {

using test::near;
using test::read_text;

std::string event(std::string_view category, std::string_view name, double ts, double dur, std::string_view args = "") {
  return fmt::format(
      R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": 1, "ts": {}, "dur": {}, "args": {{{}}}}})", category,
      name, ts, dur, args);
}

std::string document(const std::vector<std::string>& events, std::string_view more = "") {
  return fmt::format("{{\"schemaVersion\": 1,\n\"traceEvents\": [\n{}\n]{}}}", join(events, ",\n"), more);
}

/// One operator, which launches these kernels, each longer than the last.
Trace operator_trace(std::string_view name, std::string_view inputs, const std::vector<std::string>& kernels) {
  std::vector<std::string> events;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const auto at = static_cast<double>(i);
    const std::string args = fmt::format(R"("correlation": {})", i);
    events.push_back(event("kernel", kernels[i], 100 + 10 * at, 1 + at, args));
    events.push_back(event("cuda_runtime", "cudaLaunchKernel", 10 + at, 1, args));
  }
  events.push_back(event("cpu_op", name, 0, 50, inputs));
  return read_text(document(events));
}

TEST_CASE("times are microseconds whatever displayTimeUnit says") {
  for (const char* more : {"", R"(, "displayTimeUnit": "ms")", R"(, "displayTimeUnit": "ns")"}) {
    const Trace trace = read_text(
        document({event("kernel", "k", 1700000000000000, 12.5), event("kernel", "k", 1700000000000101, 12.5)}, more));
    CHECK(test::kernel_time_s(trace) == near(25e-6));
    CHECK(trace.timeline->events[1].start_s == near(101e-6));
  }
}

TEST_CASE("kernels of a graph that share a correlation id stay apart") {
  const Trace trace = read_text(
      document({event("cuda_runtime", "cudaGraphLaunch", 0, 5, R"("correlation": 7)"),
                event("kernel", "a", 10, 1, R"("correlation": 7)"), event("kernel", "b", 11, 2, R"("correlation": 7)"),
                event("gpu_user_annotation", "step", 10, 3)}));
  REQUIRE(trace.kernels.size() == 2);
  CHECK(test::kernel_time_s(trace) == near(3e-6));
  CHECK(trace.timeline->events[0].cause == 2);
  CHECK(trace.timeline->events[1].cause == 2);
}

TEST_CASE("the GPU, the launch shape and the peak memory are read") {
  const Trace trace = read_text(document(
      {event("kernel", "k", 0, 1,
             R"("device": 1, "grid": [4, 2, 1], "block": [64, 1, 1], "registers per thread": 40, "shared memory": 0)"),
       R"({"ph": "i", "name": "[memory]", "args": {"Device Type": 1, "Total Allocated": 500}})",
       R"({"ph": "i", "name": "[memory]", "args": {"Device Type": 0, "Total Allocated": 900}})"},
      R"(, "deviceProperties": [{"id": 0, "name": "Tesla T4"}, {"id": 1, "name": "NVIDIA L4", "computeMajor": 8, "computeMinor": 9}])"));
  CHECK(trace.reference.name == "NVIDIA L4");
  CHECK(trace.reference.architecture == "sm_89");
  CHECK(trace.kernels[0].shape ==
        LaunchShape{Dim3{4, 2, 1}, Dim3{64, 1, 1}, Quantity::measured(40), Quantity::measured(0)});
  CHECK(*trace.peak_memory_bytes == 500);
}

TEST_CASE("ROCm's capability is no architecture, and its extended launch counts work-items") {
  const Trace trace = read_text(document(
      {event("cuda_runtime", "hipExtModuleLaunchKernel", 0, 1, R"("correlation": 1)"),
       event("kernel", "k", 5, 1, R"("correlation": 1, "grid": [2560, 1, 1], "block": [256, 1, 1])")},
      R"(, "deviceProperties": [{"id": 0, "name": "AMD Instinct MI300X", "computeMajor": 9, "computeMinor": 4, "warpSize": 64}])"));
  CHECK(trace.reference.vendor == "amd");
  CHECK(trace.reference.architecture.empty());
  CHECK(trace.kernels[0].shape.grid == Dim3{10, 1, 1});
  CHECK_FALSE(trace.kernels[0].shape.registers);
}

TEST_CASE("older traces have other categories, ids as text, and no envelope") {
  const Trace trace =
      read_text(R"([{"ph": "X", "cat": "Kernel", "name": "a]}\"\\", "pid": 0, "tid": "stream 7", "ts": 5, "dur": 2},
                                    {"ph": "X", "cat": "Kernel", "name": "b", "pid": 0, "tid": "stream 8", "ts": "6", "dur": 2}])");
  CHECK(trace.kernels.at(0).name == "a]}\"\\");
  CHECK(trace.timeline->events.at(1).lane == 1);
}

TEST_CASE("a GEMM's shape goes to its main kernel, whose name tells TF32") {
  const Trace trace = operator_trace(
      "aten::addmm", R"("Input Dims": [[30], [10, 20], [20, 30], [], []], "Input type": ["float", "float", "float"])",
      {"cutlass_80_tensorop_s1688gemm_64x64_16x6_tn_align4", "splitKreduce_kernel"});
  const Operation& gemm = trace.kernels.at(0).operation.value();
  CHECK(std::array{*gemm.m, *gemm.n, *gemm.k, *gemm.batch} == std::array{10.0, 30.0, 20.0, 1.0});
  CHECK(gemm.precision == Precision::tf32);
  CHECK_FALSE(trace.kernels.at(1).operation);
  CHECK(coverage_of(trace)->operation == near(1.0 / 3));
}

TEST_CASE("a convolution is its implicit GEMM") {
  const Trace trace =
      operator_trace("aten::convolution", R"("Input Dims": [[8, 3, 224, 224], [64, 3, 7, 7], [], [], [], []],
      "Input type": ["c10::Half", "c10::Half"], "Concrete Inputs": ["", "", "", "[2, 2]", "[3, 3]", "[1, 1]"])",
                     {"conv"});
  const Operation& convolution = trace.kernels.at(0).operation.value();
  CHECK(std::array{*convolution.m, *convolution.n, *convolution.k} == std::array{8.0 * 112 * 112, 64.0, 3.0 * 49});
  CHECK(*convolution.bytes == 2 * (8 * 3 * 224 * 224 + 64 * 3 * 49 + 8 * 64 * 112 * 112));
}

TEST_CASE("each gradient of a convolution does its whole work") {
  const Trace trace =
      operator_trace("aten::convolution_backward", R"("Input Dims": [[1, 4, 8, 8], [1, 2, 8, 8], [4, 2, 3, 3]])",
                     {"sm80_xmma_dgrad_implicit_gemm_f16f16", "sm80_xmma_wgrad_implicit_gemm_f16f16"});
  for (const Kernel& kernel : trace.kernels) CHECK(*kernel.operation.value().m == 64);
}

TEST_CASE("causal attention does half the products") {
  const Trace trace = operator_trace("aten::_scaled_dot_product_flash_attention",
                                     R"("Input Dims": [[2, 8, 128, 64], [2, 8, 128, 64], [2, 8, 128, 64], [], []],
      "Input type": ["c10::BFloat16"], "Concrete Inputs": ["", "", "", "0.", "True"])",
                                     {"attn_fwd"});
  const Operation& attention = trace.kernels.at(0).operation.value();
  CHECK(*attention.batch == 16);
  CHECK(work_of(attention).flops == 2 * 16 * 128 * 128 * 64);
  CHECK(attention.precision == Precision::bf16);
}

TEST_CASE("an element-wise operator of one kernel moves its tensors once") {
  const char* inputs = R"("Input Dims": [[100, 10], [10], []], "Input type": ["float", "float", "Scalar"])";
  const Trace trace = operator_trace("aten::add_", inputs, {"add"});
  CHECK(trace.kernels[0].work.l2_bytes == Quantity::derived(4 * (1000 + 10 + 1000)));
  CHECK(trace.kernels[0].work.footprint_bytes == Quantity::derived(4 * 1010));
  CHECK(coverage_of(trace)->operation == 1);
  CHECK_FALSE(operator_trace("aten::add_", inputs, {"cast", "add"}).kernels[1].work.l2_bytes);
  CHECK_FALSE(operator_trace("aten::index_select", inputs, {"gather"}).kernels[0].work.l2_bytes);
}

TEST_CASE("a counter range gives counts but no duration") {
  const Trace trace = read_text(document({event(
      "cuda_profiler_range", "k", 0, 99999,
      R"("smsp__sass_thread_inst_executed_op_fadd_pred_on.sum": 1, "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum": 0,
         "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum": 10)")}));
  CHECK(*trace.kernels.at(0).work.fp32_flops == 21);
  CHECK_FALSE(trace.kernels[0].observed.duration_s);
}

TEST_CASE("a long trace is read across batches") {
  std::vector<std::string> events;
  events.reserve(4000);
  for (int i = 0; i < 4000; ++i)
    events.push_back(event("kernel", R"(k<\"{[\\ }, {)" + std::string(i % 7 == 0 ? 300 : 100, 'x'), 2.0 * i, 1));
  CHECK(test::launches_of(read_text(document(events))) == 4000);
}

TEST_CASE("a trace cut anywhere keeps its whole events and says so") {
  const std::string whole = document({event("kernel", "a", 0, 1), event("kernel", "b", 5, 1)}, R"(, "traceName": "t")");
  for (std::size_t size = whole.find("}},") + 2; size < whole.size(); ++size) {
    const Trace trace = read_text(whole.substr(0, size));
    CHECK(test::launches_of(trace) == (size < whole.rfind("}}") + 2 ? 1 : 2));
    CHECK(test::contains(trace.notes.at(0), "cut short"));
  }
}

TEST_CASE("damaged and empty traces are explained") {
  CHECK(test::contains(test::error_reading(document({R"({"ph": oops})"})), "damaged"));
  CHECK(test::contains(test::error_reading(document({event("cpu_op", "aten::mm", 0, 1)})), "no kernel events"));
  CHECK(test::contains(read_text(document({event("kernel", "a", 0, 1), event("kernel", "b", 5, -1)})).notes.at(0),
                       "left out"));
}

TEST_CASE("the profiler's infinite rates and unescaped names are taken as it means them") {
  const Trace trace = read_text(document({event("python_function", "C:\\Users\\ada\\u.py(3):\tf", 0, 9),
                                          event("kernel", "inf", 1, 2, R"("blocks per SM": inf, "rate":-nan)")},
                                         R"(, "traceName": "D:\logs")"));
  CHECK(trace.kernels.at(0).name == "inf");
  CHECK(test::kernel_time_s(trace) == near(2e-6));
}

TEST_CASE("times that the profiler failed to take do not stretch the run") {
  for (const auto& [start_us, duration_us] : {std::pair(0.0, 0.0), {0.0, 7e12}, {5.0, 1.0}, {9e13, 1.0}}) {
    const Trace trace = read_text(document({event("kernel", "a", 7e12, 10), event("kernel", "a", 7e12 + 20, 10),
                                            event("cuda_runtime", "cudaDeviceSynchronize", start_us, duration_us),
                                            event("kernel", "b", start_us, duration_us)}));
    REQUIRE(trace.timeline->events.size() == 2);
    CHECK(trace.timeline->events[1].start_s == near(20e-6));
    CHECK(test::contains(trace.notes.at(0), "timestamps"));
  }
}

TEST_CASE("a stray quote costs only its own event, wherever it stands") {
  for (const std::string_view name : {R"({"mode": "eval"}(3): go)", R"(5" disk)", R"("]})"}) {
    for (const int place : {0, 1, 2500, 4999}) {
      std::vector<std::string> events(5000);
      for (int i = 0; i < 5000; ++i)
        events[i] = i == place ? event("python_function", name, 1, 1) : event("kernel", "k", 1 + i, 1);
      const Trace trace = read_text(document(events, R"(, "traceName": "t")"));
      CHECK(test::launches_of(trace) == 4999);
      CHECK(!trace.notes.empty());
    }
  }
}

TEST_CASE("a copy within the host is not the GPU's work") {
  const Trace trace =
      read_text(document({event("kernel", "a", 5, 1), event("gpu_memcpy", "Memcpy HtoH (Pinned -> Pinned)", 9, 50)}));
  CHECK(trace.timeline->events.size() == 1);
}

}  // namespace
}  // namespace portent
