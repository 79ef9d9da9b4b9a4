#pragma once

#include <string>

#include "microbench/benchmarks/benchmark.hpp"

// The host's side of the kernels that run chains of dependent steps.
namespace portent::microbench {

/// Where a chain that starts from two values in (0, 1) is after some steps, worked out by the CPU.
using ChainEnd = double (*)(double first, double second, int steps);

double fp16_end(double first, double second, int steps);
double fp32_end(double first, double second, int steps);
double fp64_end(double first, double second, int steps);
double add_end(double first, double second, int steps);
double mad_end(double first, double second, int steps);
double root_end(double first, double second, int steps);
double conversion_end(double first, double second, int steps);
double shuffle_end(double first, double second, int steps);
double table_end(double first, double second, int steps);

struct ChainKernel {
  std::string family;
  int chains = 1;
  ChainEnd end = nullptr;  ///< None for a matrix kernel.
};

std::string name_of(const ChainKernel& kernel);

/// A kernel with its buffers, ready to be timed in any shape up to `largest_grid` blocks of `block_threads`.
class ChainRun {
 public:
  /// Checks the kernel's result against `kernel.end`, where there is one.
  ChainRun(Session& session, const ChainKernel& kernel);

  /// Several waves of blocks on every SM, so that the last one's ragged end does not matter.
  int largest_grid() const;
  /// What one step adds to the sum over a warp.
  double gain_per_warp_step();

  struct Timed {
    Timing timing;
    double steps_per_thread = 0;
    double steps = 0;
  };
  Timed time(int blocks, int threads, Power power);

 private:
  Bytes ends_after(int trips);
  void check(const ChainKernel& kernel);

  Session& session_;
  BufferIndex ends_;
  Launch launch_;
};

}  // namespace portent::microbench
