#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "traces/ptx/compile/toolkit.hpp"
#include "traces/ptx/limits.hpp"
#include "traces/ptx/parse/syntax.hpp"
#include "traces/trace.hpp"

namespace portent::ptx {

struct EmulationRequest {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  std::vector<std::string> arguments;  ///< As bind_arguments() takes them.
  std::vector<std::string> variables;
  std::int64_t dynamic_shared_bytes = 0;
  std::optional<Resources> resources;  ///< Without them, registers are estimated from live ranges.
  bool full = false;                   ///< Run every block.
  std::int64_t sample = 0;             ///< Blocks to sample; 0 chooses by their cost.
  std::vector<std::size_t> outputs;    ///< Arguments, from 1, whose buffers are wanted afterwards. Implies `full`.
  std::int64_t budget = default_budget;
  std::uint64_t seed = 0;
  std::function<void(double)> progress;
  Dim3 cluster{1, 1, 1};  ///< For a kernel that states none.
};

struct Emulation {
  Trace trace;
  std::int64_t blocks = 0;         ///< That were emulated.
  double thread_instructions = 0;  ///< Of PTX, in those blocks.
  std::map<std::size_t, std::string> outputs;
};

/// Runs one launch of a kernel on the CPU and describes its work. Throws Error, with the PTX line and the thread where
/// there is one, for wrong arguments and for whatever would fail or hang on a GPU.
Emulation emulate(const Module& module, const Function& kernel, const EmulationRequest& request);

}  // namespace portent::ptx
