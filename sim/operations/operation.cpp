#include "sim/operations/operation.hpp"

#include <algorithm>
#include <cmath>

#include <utility>
#include "base/text.hpp"

namespace portent {
namespace {

const std::vector<OperationType>& types_by_kind() {
  static const std::vector<OperationType> types = [] {
    std::vector<OperationType> all = registered_operations();
    std::ranges::sort(all, {}, &OperationType::kind);
    return all;
  }();
  return types;
}

}  // namespace

bool has_shape(const Operation& operation) {
  return operation.m.value_or(0) > 0 && operation.n.value_or(0) > 0 && operation.k.value_or(0) > 0;
}

const OperationType& type_of(OperationKind kind) { return types_by_kind().at(static_cast<std::size_t>(kind)); }

std::optional<OperationKind> parse_operation_kind(std::string_view name) {
  for (const OperationType& type : types_by_kind()) {
    if (equals_ignoring_case(name, type.name)) return type.kind;
  }
  return std::nullopt;
}

std::vector<std::string_view> operation_names() {
  std::vector<std::string_view> names(types_by_kind().size());
  std::ranges::transform(types_by_kind(), names.begin(), &OperationType::name);
  return names;
}

std::string fault_of(const Operation& operation) {
  const auto fault = type_of(operation.kind).fault;
  return fault != nullptr ? fault(operation) : "";
}

bool is_sized(const Operation& operation) { return has_shape(operation) || operation.flops.value_or(0) > 0; }

Precision precision_of(const Operation& operation) {
  const bool is_half = operation.uses_matrix_units.value_or(type_of(operation.kind).is_usually_half);
  return operation.precision.value_or(is_half ? Precision::fp16 : Precision::fp32);
}

double stored_bytes_of(const Operation& operation) {
  return bytes_of(operation.stored_precision.value_or(precision_of(operation)));
}

double result_bytes_of(const Operation& operation) { return std::max(bytes_of(precision_of(operation)), 2.0); }

CallWork work_of(const Operation& operation, const Constants& constants) {
  const OperationType& type = type_of(operation.kind);
  const double flops = operation.flops.value_or(0);
  const GemmShape shape =
      has_shape(operation)
          ? GemmShape{*operation.m, *operation.n, *operation.k, std::max(1.0, operation.batch.value_or(1))}
          : type.shape_with(flops > 0 ? flops : 2 * std::pow(large_gemm_side, 3), operation, constants);
  CallWork work = type.work(shape, operation, constants);
  if (flops > 0) work.repeats *= flops / std::exchange(work.flops, flops);
  if (operation.bytes) work.unused_bytes *= *operation.bytes / std::exchange(work.bytes, *operation.bytes);
  return work;
}

}  // namespace portent
