#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "base/precision.hpp"

namespace portent::ptx {

/// How often one instruction ran.
struct Runs {
  double warps = 0;
  double lanes = 0;          ///< That reached it.
  double guarded_lanes = 0;  ///< Of those, the ones whose guard held.
  /// That gave a division an operand which its short sequence does not cover.
  double rare_warps = 0;
  double rare_lanes = 0;
};

struct Traffic {
  double requests = 0;
  double sectors = 0;
  double used_bytes = 0;
};

/// What the user should hear of.
enum class Remark : std::uint8_t {
  made_up_branch,
  made_up_address,
  partial_barrier,
  made_up_texture,
  made_up_tensor_map,
  read_past_end,
  uncomputed_product,
};

/// What emulated blocks did, in terms of PTX. Doubles, because a sampled block stands for a fraction of the grid.
struct Counts {
  std::vector<Runs> runs;  ///< By Instruction::id.
  Traffic loads;
  Traffic stores;
  Traffic atomics;
  double atomic_lanes = 0;
  /// Of copies and textures whose addresses the emulator does not know.
  double unaddressed_bytes = 0;
  double unaddressed_write_bytes = 0;
  /// That barriers were told to expect, which is all that PTX shows of the size of a tensor load.
  double announced_bytes = 0;
  ByPrecision<double> described_matrix_ops;  ///< Of products whose shape is an operand.
  double local_load_sectors = 0;
  double local_store_sectors = 0;
  double shared_requests = 0;
  double shared_atomic_requests = 0;
  double shared_passes = 0;
  double shared_conflicts = 0;
  std::map<Remark, std::size_t> remarks;  ///< With the PTX line at which each first applied.

  void remark(Remark what, std::size_t line) { remarks.try_emplace(what, line); }
  /// The sum of one figure over all instructions.
  double total(double Runs::* figure) const;
  double sectors() const { return loads.sectors + stores.sectors + atomics.sectors; }
  bool is_steered_by_made_up_data() const {
    return remarks.contains(Remark::made_up_branch) || remarks.contains(Remark::made_up_address);
  }
};

void add_counts(Counts& total, const Counts& part, double weight);

}  // namespace portent::ptx
