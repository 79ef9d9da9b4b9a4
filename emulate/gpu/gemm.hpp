#pragma once

#include <cstdint>
#include <vector>

#include "emulate/gpu/gpu.hpp"
#include "traces/ptx/parse/types.hpp"

namespace portent::emulation {

/// Matrices that are stored by columns, as BLAS has them.
struct GemmOperand {
  const void* start = nullptr;  ///< Of the first, or of a table on the device with the start of each.
  ptx::Type type;
  std::int64_t leading = 0;
  std::int64_t stride = 0;  ///< From one to the next, in elements.
  bool is_transposed = false;
};

/// c = alpha a b + beta c
struct Gemm {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
  GemmOperand a;
  GemmOperand b;
  GemmOperand c;
  bool has_tables = false;
  bool allows_tf32 = false;
};

/// Computes it, within the budget, and puts it into the trace as an operation. Throws Refusal for operands that do not
/// lie on the device.
void run_gemm(Gpu& gpu, Stream& stream, const Gemm& gemm, double alpha, double beta);

/// The element at `place`.
double number_at(const void* place, const ptx::Type& type);

}  // namespace portent::emulation
