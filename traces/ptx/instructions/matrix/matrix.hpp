#pragma once

#include <optional>

#include "base/precision.hpp"
#include "traces/ptx/link/program.hpp"

namespace portent::ptx {

struct MatrixWork {
  Precision precision = Precision::fp16;
  double operations = 0;  ///< Of one warp; a multiply-add counts 2.
};

/// Nothing for an instruction that multiplies no matrices.
std::optional<MatrixWork> matrix_work(const Instruction& instruction);

}  // namespace portent::ptx
