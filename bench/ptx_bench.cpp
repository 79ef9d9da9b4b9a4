// How fast PTX is emulated, and that the cost does not grow with the grid.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>
#include <sys/resource.h>

#include <string>

#include "traces/ptx/emulate.hpp"
#include "traces/ptx/parse/kernels.hpp"

namespace portent {
namespace {

/// C = A B for square matrices, one element a thread in blocks of 32 x 32. `step` handles 32 values of k, with
/// the thread's row of A at %a, its column of B at %b, and its place in a tile of shared memory at %own.
std::string sgemm_around(const std::string& step) {
  return fmt::format(R"(.entry sgemm(.param .u64 c, .param .u64 a, .param .u64 b, .param .u32 n) {{
    .reg .pred %p; .reg .f32 %sum, %u, %v; .reg .b64 %a, %b, %c, %pitch;
    .reg .b32 %n, %k, %x, %y, %i, %tx, %ty, %own, %row, %column;
    .shared .align 16 .b8 tiles[8192];
    ld.param.u64 %c, [c]; ld.param.u64 %a, [a]; ld.param.u64 %b, [b]; ld.param.u32 %n, [n];
    mov.u32 %tx, %tid.x; mov.u32 %ty, %tid.y; mov.u32 %x, %ctaid.x; mov.u32 %y, %ctaid.y;
    mad.lo.u32 %x, %x, 32, %tx; mad.lo.u32 %y, %y, 32, %ty; mul.wide.u32 %pitch, %n, 4;
    mov.u32 %i, tiles; mad.lo.u32 %row, %ty, 128, %i; mad.lo.u32 %column, %tx, 4, %i; mad.lo.u32 %own, %tx, 4, %row;
    mad.lo.u32 %i, %y, %n, %x; mad.wide.u32 %c, %i, 4, %c;
    mul.lo.u32 %i, %y, %n; mad.wide.u32 %a, %i, 4, %a; mad.wide.u32 %b, %x, 4, %b;
    mov.f32 %sum, 0.0; mov.u32 %k, 0;
    LOOP: {}
    add.u64 %a, %a, 128; add.u32 %k, %k, 32; setp.lt.u32 %p, %k, %n; @%p bra LOOP;
    st.global.f32 [%c], %sum;
  }})",
                     step);
}

std::string naive_sgemm() {
  std::string step;
  for (int k = 0; k < 32; ++k) {
    step += fmt::format(
        "ld.global.f32 %u, [%a+{}]; ld.global.f32 %v, [%b]; add.u64 %b, %b, %pitch;"
        "fma.rn.f32 %sum, %u, %v, %sum;",
        4 * k);
  }
  return sgemm_around(step);
}

std::string tiled_sgemm() {
  std::string step = R"({ .reg .b64 %from;
    mad.wide.u32 %from, %tx, 4, %a; ld.global.f32 %u, [%from]; st.shared.f32 [%own], %u;
    cvt.u64.u32 %from, %ty; mad.lo.u64 %from, %from, %pitch, %b;
    ld.global.f32 %v, [%from]; st.shared.f32 [%own+4096], %v; mad.lo.u64 %b, %pitch, 32, %b; } bar.sync 0;)";
  for (int k = 0; k < 32; ++k) {
    step += fmt::format("ld.shared.f32 %u, [%row+{}]; ld.shared.f32 %v, [%column+{}]; fma.rn.f32 %sum, %u, %v, %sum;",
                        4 * k, 4096 + 128 * k);
  }
  return sgemm_around(step + "bar.sync 0;");
}

constexpr const char* scale_kernel = R"(.entry scale(.param .u64 data) {
    .reg .f32 %v; .reg .b32 %t, %b; .reg .b64 %p;
    ld.param.u64 %p, [data]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x;
    mad.wide.u32 %p, %b, 1024, %p; mad.wide.u32 %p, %t, 4, %p;
    ld.global.f32 %v, [%p]; add.f32 %v, %v, %v; st.global.f32 [%p], %v;
  })";

/// Five points, on rows of 2,048 values that have a margin of one row and one column.
constexpr const char* stencil_kernel = R"(.entry stencil(.param .u64 out, .param .u64 in) {
    .reg .f32 %v<5>; .reg .b32 %x, %y, %t; .reg .b64 %from, %to;
    ld.param.u64 %to, [out]; ld.param.u64 %from, [in];
    mov.u32 %x, %ctaid.x; mov.u32 %t, %tid.x; mad.lo.u32 %x, %x, 32, %t;
    mov.u32 %y, %ctaid.y; mov.u32 %t, %tid.y; mad.lo.u32 %y, %y, 8, %t;
    mad.lo.u32 %t, %y, 2048, %x; mad.wide.u32 %from, %t, 4, %from; mad.wide.u32 %to, %t, 4, %to;
    ld.global.f32 %v0, [%from+8196]; ld.global.f32 %v1, [%from+4]; ld.global.f32 %v2, [%from+8192];
    ld.global.f32 %v3, [%from+8200]; ld.global.f32 %v4, [%from+16388];
    add.f32 %v1, %v1, %v2; add.f32 %v1, %v1, %v3; add.f32 %v1, %v1, %v4; fma.rn.f32 %v1, %v0, -4.0, %v1;
    fma.rn.f32 %v0, %v1, 0.1, %v0; st.global.f32 [%to], %v0;
  })";

void trace_on_one_core(benchmark::State& state, const std::string& text, const ptx::EmulationRequest& request) {
  const tbb::global_control one_core(tbb::global_control::max_allowed_parallelism, 1);
  double instructions = 0;
  while (state.KeepRunning()) {
    const ptx::Module module = ptx::parse_module("bench.ptx", text);
    const ptx::Emulation emulation = ptx::emulate(module, *ptx::kernels_of(module).front(), request);
    instructions += emulation.thread_instructions;
    state.counters["blocks"] = static_cast<double>(emulation.blocks);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["thread_instructions"] = benchmark::Counter(instructions, benchmark::Counter::kIsRate);
  state.counters["peak_mb"] = static_cast<double>(usage.ru_maxrss) / 1000;
}

void trace_sgemm(benchmark::State& state, const std::string& text) {
  trace_on_one_core(
      state, text,
      {{128, 128, 1}, {32, 32, 1}, {"buffer:64MiB", "buffer:64MiB:random", "buffer:64MiB:random", "4096"}});
}

void trace_grid(benchmark::State& state) {
  trace_on_one_core(state, scale_kernel,
                    {{state.range(0), 1, 1}, {256, 1, 1}, {fmt::format("buffer:{}:random", 1024 * state.range(0))}});
}

/// Every block, on stored data and with its traffic analysed, as the first launch of a program is.
void run_in_full(benchmark::State& state, const std::string& text, ptx::EmulationRequest request) {
  request.full = true;
  trace_on_one_core(state, text, request);
}

const ptx::EmulationRequest whole_sgemm{{16, 16, 1}, {32, 32, 1}, {"buffer:1MiB", "buffer:1MiB", "buffer:1MiB", "512"}};

BENCHMARK_CAPTURE(run_in_full, tiled_sgemm, tiled_sgemm(), whole_sgemm)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(run_in_full, naive_sgemm, naive_sgemm(), whole_sgemm)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(run_in_full, stencil, stencil_kernel, {{64, 1024, 1}, {32, 8, 1}, {"buffer:65MiB", "buffer:65MiB"}})
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(run_in_full, nine_instructions, scale_kernel, {{65536, 1, 1}, {256, 1, 1}, {"buffer:64MiB"}})
    ->Unit(benchmark::kMillisecond);
BENCHMARK(trace_grid)->Arg(10'000)->Arg(1'000'000)->Arg(100'000'000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(trace_sgemm, tiled_4096, tiled_sgemm())->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(trace_sgemm, naive_4096, naive_sgemm())->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace portent
