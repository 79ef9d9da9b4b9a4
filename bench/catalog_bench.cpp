#include <benchmark/benchmark.h>

#include "devices/catalog.hpp"

namespace portent {
namespace {

// The catalog is resolved once in a process, so there is one iteration, and it must come first.
void first_catalog_load(benchmark::State& state) {
  for (auto _ : state) benchmark::DoNotOptimize(load_catalog({}));
}
BENCHMARK(first_catalog_load)->Iterations(1)->Unit(benchmark::kMillisecond);

void find_by_profiler_name(benchmark::State& state) {
  for (auto _ : state) benchmark::DoNotOptimize(find_device(builtin_catalog(), "Tesla V100-PCIE-32GB (0)"));
}
BENCHMARK(find_by_profiler_name)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace portent
