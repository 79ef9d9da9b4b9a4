#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/precision.hpp"
#include "traces/quantity.hpp"

namespace portent {

using Dim3 = std::array<std::int64_t, 3>;

inline double volume(const Dim3& dim) {
  return static_cast<double>(dim[0]) * static_cast<double>(dim[1]) * static_cast<double>(dim[2]);
}

struct LaunchShape {
  std::optional<Dim3> grid;   ///< In blocks; {n, 1, 1} where only the total is known.
  std::optional<Dim3> block;  ///< In threads.
  Quantity registers;         ///< Per thread.
  Quantity shared_bytes;      ///< Per block, static and dynamic, without what the driver reserves.

  bool operator==(const LaunchShape&) const = default;
};

/// A cache of `capacity_bytes` would let `miss_bytes` through to the next level.
struct ReusePoint {
  double capacity_bytes = 0;
  double miss_bytes = 0;

  bool operator==(const ReusePoint&) const = default;
};

/// What one launch does, free of any architecture. Instructions and operations are counted per active thread; FLOPs
/// count a multiply-add as 2. Requests and transactions are counted per warp of `lane_width` lanes.
struct Work {
  Quantity lane_width;           ///< 32 or 64.
  Quantity issued_lanes;         ///< Warp instructions times the lane width: lanes taken, active or not.
  Quantity thread_instructions;  ///< Lanes that did work.
  Quantity lane_utilisation;     ///< Active lanes over issued lanes.

  Quantity fp16_flops;
  Quantity fp32_flops;
  Quantity fp64_flops;
  Quantity fp16_instructions;
  Quantity fp32_instructions;
  Quantity fp64_instructions;
  Quantity fp16_fmas;  ///< The fused multiply-adds among those instructions.
  Quantity fp32_fmas;
  Quantity fp64_fmas;
  Quantity integer_ops;
  Quantity special_ops;
  Quantity conversion_ops;
  Quantity control_ops;
  Quantity load_store_ops;  ///< All address spaces.
  Quantity shuffle_ops;
  Quantity barrier_ops;
  Quantity atomic_ops;  ///< On global memory.
  ByPrecision<Quantity> matrix_ops;

  Quantity global_load_requests;
  Quantity global_store_requests;
  Quantity global_load_sectors;  ///< Of 32 bytes.
  Quantity global_store_sectors;
  Quantity load_efficiency;  ///< Bytes used over bytes of the sectors touched.
  Quantity store_efficiency;
  Quantity local_bytes;  ///< Spills and stack.

  Quantity shared_requests;
  Quantity shared_transactions;  ///< Passes through the banks, conflicts included.
  Quantity shared_conflicts;     ///< The passes that conflicts added.

  Quantity l1_bytes;  ///< Global and local sectors asked of L1.
  Quantity l2_bytes;  ///< Between L1 and L2.
  Quantity l2_write_bytes;
  Quantity dram_bytes;  ///< Leaving L2, so an Infinity Cache's hits are included.
  Quantity dram_read_bytes;
  Quantity dram_write_bytes;
  Quantity footprint_bytes;  ///< Distinct global bytes touched.

  Quantity ilp;              ///< Independent instructions per thread.
  Quantity loads_in_flight;  ///< Independent global loads per thread.
  /// From emulation, by rising capacity: traffic to L2 against one SM's L1, and traffic to DRAM against L2.
  std::vector<ReusePoint> l1_reuse;
  std::vector<ReusePoint> l2_reuse;
  bool depends_on_made_up_data = false;
  Quantity shared_atomic_requests;  ///< Those of `shared_requests` that are atomic.
  /// From emulation: the turns that atomic updates take, one after the other, at the busiest slice of L2.
  Quantity atomic_chain;
  /// From a whole emulated program: the distinct bytes that it touches from one use of this launch's data to the next.
  Quantity revisit_bytes;
  /// The standard error of the counts, as a share of them, where only some of the blocks were emulated.
  Quantity sampling_error;
  /// A profiler counted the bytes, and the curves say only how those would change with a cache's size.
  bool has_profiled_traffic = false;

  bool operator==(const Work&) const = default;
};

/// Shares of each unit's peak over the launch's whole duration, 0 to 1.
struct Utilisation {
  Quantity compute;  ///< The busiest unit of the SM.
  Quantity memory;   ///< The busiest unit of the memory system.
  Quantity issue;
  Quantity fp16;
  Quantity fp32;
  Quantity fp64;
  Quantity integer;
  Quantity special;
  Quantity matrix;
  Quantity load_store;
  Quantity texture;
  Quantity l1;
  Quantity l2;
  Quantity dram;

  bool operator==(const Utilisation&) const = default;
};

/// Shares of the resident warps' time, 0 to 1, by what they waited for.
struct Stalls {
  Quantity memory;      ///< A result from global, local or texture memory.
  Quantity short_wait;  ///< A result from shared memory, a special function or a slow FP64 unit.
  Quantity dependency;  ///< A result of fixed latency.
  Quantity barrier;
  Quantity fence;
  Quantity memory_queue;   ///< Room in the queue for global and local accesses.
  Quantity texture_queue;  ///< Room in the texture queue, which slow FP64 units share.
  Quantity shared_queue;   ///< Room in the queue for shared memory and special functions.
  Quantity math_pipe;      ///< A busy arithmetic pipe.
  Quantity not_selected;   ///< Ready, while another warp issued.
  Quantity constant;       ///< A miss in the constant cache.
  Quantity fetch;          ///< The next instruction.

  bool operator==(const Stalls&) const = default;
};

/// How one launch ran on the reference GPU.
struct Observation {
  Quantity duration_s;  ///< The mean over the launches.
  Quantity core_mhz;
  Quantity mem_mhz;  ///< As nvidia-smi shows it.
  Quantity power_w;
  Quantity occupancy;                    ///< Resident warps over the SM's maximum, while it is active.
  Quantity active_share;                 ///< Share of the duration in which the mean SM (or scheduler) had a warp.
  Quantity ipc;                          ///< Warp instructions per active cycle of one SM.
  Quantity warp_cycles_per_instruction;  ///< Cycles that a warp spends between two of its instructions.
  Quantity eligible_warps;               ///< Ready to issue, per active cycle of one SM.
  Quantity l1_hit_rate;
  Quantity l2_hit_rate;
  Utilisation utilisation;
  Stalls stalls;
  bool cold_caches = false;  ///< The profiler emptied the caches before the launch, as Nsight Compute does.
  Quantity power_limit_w;  ///< Where it is known, `core_mhz` is the clock that was asked for, which the limit may have
                           ///< lowered.

  bool operator==(const Observation&) const = default;
};

enum class OperationKind : std::uint8_t { gemm, convolution, attention, communication, moe };

enum class Collective : std::uint8_t { all_reduce, all_gather, reduce_scatter, all_to_all, broadcast, send_receive };

/// A library call. Another GPU runs another kernel for it, so the operation carries over and the instructions do not.
/// Each kind's file in sim/operations says what its m, n, k and batch are.
struct Operation {
  OperationKind kind = OperationKind::gemm;
  std::optional<Precision> precision;
  std::optional<bool> uses_matrix_units;
  Quantity m;
  Quantity n;
  Quantity k;
  Quantity batch;
  Quantity flops;       ///< Useful work of one launch, where it is not 2 m n k batch.
  Quantity bytes;       ///< Inputs and outputs, where they are not the three matrices.
  std::string library;  ///< "cuBLAS", "MIOpen", "NCCL"; empty if unknown.

  /// Of the weights, or of attention's keys and values, where they are stored narrower than they are multiplied. 4-bit
  /// integers count as FP4.
  std::optional<Precision> stored_precision;
  Quantity heads;       ///< Attention: query heads of one sequence. `batch` counts those of all sequences.
  Quantity kv_heads;    ///< How many of those have keys and values of their own.
  Quantity value_size;  ///< Of a value head, where it is not k.
  Quantity causal;      ///< 1 where a query sees no later key.
  Quantity experts;     ///< A mixture: each token goes to `top_k` of these.
  Quantity top_k;
  /// For a call without a shape: the most tokens, or queries of a sequence, that its name and its grid allow.
  Quantity most_rows;
  /// A benchmark timed the whole call, with its further kernels, over and over. Otherwise it is one kernel of a
  /// program.
  bool is_timed_alone = false;
  /// Of communication, whose `bytes` are the size that nccl-tests prints.
  std::optional<Collective> collective;
  Quantity gpus;

  bool operator==(const Operation&) const = default;
};

/// Launches of one kernel that do equal work. All figures are for one launch.
struct Kernel {
  std::string name;  ///< Demangled and whole.
  std::int64_t launches = 1;
  LaunchShape shape;
  Work work;
  Observation observed;
  std::optional<Operation> operation;
  /// A framework's or a library's kernel, which has a launch shape of its own on each GPU. Not needed beside
  /// `operation`.
  bool is_from_library = false;

  bool operator==(const Kernel&) const = default;
};

inline bool communicates(const Kernel& kernel) {
  return kernel.operation && kernel.operation->kind == OperationKind::communication;
}

}  // namespace portent
