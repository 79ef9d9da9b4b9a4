#pragma once

#include <array>

#include "microbench/workloads/ladders.hpp"
#include "microbench/workloads/numeric.hpp"
#include "microbench/workloads/streaming.hpp"

namespace portent::microbench {

struct WorkloadKind {
  const char* name;  ///< Its kernels are in kernels/NAME.cu.
  Workload (*make)(int size);
  int small_size;  ///< For an emulator: several blocks, and a ragged edge where the kernels allow one.
  int full_size;   ///< The same on every GPU, so that collections can be compared.
  bool needs_matrix_units = false;
};

inline constexpr std::array<WorkloadKind, 11> workload_kinds{{
    {"sor", sor_workload, 70, 6144},
    {"sgemm", sgemm_workload, 128, 4096},
    {"triad", triad_workload, 5000, 1 << 26},
    {"reduction", reduction_workload, 20000, 1 << 27},
    {"histogram", histogram_workload, 20000, 1 << 27},
    {"spmv", spmv_workload, 500, 1 << 21},
    {"nbody", nbody_workload, 200, 1 << 15},
    {"matrix_gemm", matrix_gemm_workload, 128, 4096, true},
    {"transpose", transpose_workload, 72, 8192},
    {"laplace", laplace_workload, 132, 8192},
    {"integral", integral_workload, 72, 8192},
}};

}  // namespace portent::microbench
