#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "devices/device.hpp"
#include "sim/constants.hpp"
#include "traces/kernel.hpp"

namespace portent {

/// `batch` products of an m x k and a k x n matrix.
struct GemmShape {
  double m = 1;
  double n = 1;
  double k = 1;
  double batch = 1;

  double flops() const { return 2 * m * n * k * batch; }
};

/// The part of a product's output that one block computes.
struct Tile {
  double rows = 1;
  double columns = 1;
};

inline constexpr std::size_t most_tiles = 7;

/// One launch of an operation, as the matrix products that a library would tile.
struct CallWork {
  GemmShape products;  ///< A tile's rows lie along m.
  double flops = 0;    ///< Useful ones.
  double bytes = 0;    ///< Inputs and outputs.
  CallClass figures = CallClass::gemm;
  std::span<const Tile> tiles;  ///< Up to `most_tiles`, the largest first.
  double repeats = 1;           ///< Products that a tile does in each step along k.
  double visible = 1;           ///< The share of those steps that the mean tile takes; the longest takes all.
  bool keeps_rows = false;      ///< A tile loads its rows' operands once, and only its columns' in each step.
  double resident_share = 0;    ///< Of the last cache, up to which a benchmark's operands stay in it.
  bool is_aligned = true;       ///< Its rows allow wide loads.
  double unused_bytes = 0;      ///< Read along with the inputs.
  double pass_bytes = 0;        ///< Of one pass over the activations; see CallFigures::passes.
};

/// sim/operations/NAME_operation.cpp defines `OperationType NAME_operation()`, and the build registers it.
/// Communication is no matrix product, and has only `kind`, `name` and `fault`.
struct OperationType {
  OperationKind kind = OperationKind::gemm;
  std::string_view name;         ///< In traces and metric tables.
  bool is_usually_half = false;  ///< Decides the precision of a call that states neither that nor its units.
  /// A typical shape with this many FLOPs that keeps to what the call does state.
  GemmShape (*shape_with)(double flops, const Operation& call, const Constants& constants) = nullptr;
  /// `shape` is the call's own m, n, k and batch, or a typical one.
  CallWork (*work)(const GemmShape& shape, const Operation& call, const Constants& constants) = nullptr;
  /// How well its loads overlap its arithmetic.
  double Constants::* overlap = nullptr;
  /// The m of a call that DRAM bounds, as in a model's decoding; 0 if there is no such use.
  double decode_rows = 0;
  /// Cycles, summed over the SMs, that it takes beside its products; may be null.
  double (*further_cycles)(const CallWork& work, const Device& device, const Constants& constants) = nullptr;
  /// What is impossible about the call; may be null.
  std::string (*fault)(const Operation& call) = nullptr;
};

std::vector<OperationType> registered_operations();

/// Other kinds are built on this one.
OperationType gemm_operation();

const OperationType& type_of(OperationKind kind);

/// In any letter case.
std::optional<OperationKind> parse_operation_kind(std::string_view name);

/// In the order of OperationKind.
std::vector<std::string_view> operation_names();

/// "all_reduce".
std::string_view name_of(Collective collective);

/// The collective that a word or a kernel's name speaks of, however it is spelled: "AllReduce", "_allgather_base".
std::optional<Collective> collective_in(std::string_view name);

/// Empty for a call that can be.
std::string fault_of(const Operation& operation);

/// Whether M, N and K are known.
bool has_shape(const Operation& operation);
/// Whether it has a shape or FLOPs.
bool is_sized(const Operation& operation);

Precision precision_of(const Operation& operation);

/// Of an element of the weights, or of the keys and values.
double stored_bytes_of(const Operation& operation);

/// Of an element of the results, which are never narrower than 16 bits.
double result_bytes_of(const Operation& operation);

/// Stated FLOPs and bytes outrank the shape's. An operation that is not sized is taken for a large one.
CallWork work_of(const Operation& operation, const Constants& constants = {});

/// The side of the square GEMMs that Ceilings::gemm_flops stand for.
inline constexpr double large_gemm_side = 4096;

}  // namespace portent
