#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "traces/kernel.hpp"

namespace portent {

/// One argument of an operator, as the profiler records it.
struct OperatorInput {
  std::string_view type;   ///< "float", "c10::Half", "Scalar".
  std::string_view value;  ///< Of a scalar or a list of them: "True", "[2, 2]". Older profilers leave it out.
  std::vector<double> sizes;
  std::vector<double> strides;
};

/// What follows from an operator's inputs. Both parts are absent where they are not enough.
struct OperatorWork {
  std::optional<Operation> operation;
  /// How many kernels each do the whole of `operation`: a convolution's backward pass has one for each gradient.
  int repeats = 1;
  std::optional<double> streamed_bytes;  ///< Read and written by an element-wise kernel or a reduction.
  std::optional<double> distinct_bytes;  ///< Fewer, if it writes in place.
};

/// Whether data/pytorch_operators.toml lists the operator.
bool is_known_operator(std::string_view name);
/// The operator must be known.
OperatorWork work_of_operator(std::string_view name, const std::vector<OperatorInput>& inputs);

}  // namespace portent
