#include "base/precision.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace portent {
namespace {

struct PrecisionFacts {
  double bytes;
  /// Ours first.
  std::array<std::string_view, 6> names;
};

constexpr ByPrecision<PrecisionFacts> precision_facts{{{
    {8, {"fp64", "f64", "float64", "double", "dp"}},
    {4, {"fp32", "f32", "float32", "float", "single", "sp"}},
    {4, {"tf32", "tfloat32", "tensorfloat32", "xf32"}},
    {2, {"fp16", "f16", "float16", "half", "hp"}},
    {2, {"bf16", "bfloat16"}},
    {1, {"fp8", "f8", "float8", "e4m3", "e5m2"}},
    {1, {"int8", "i8", "s8", "uint8", "u8"}},
    {0.5, {"fp4", "f4", "float4", "e2m1", "nvfp4", "mxfp4"}},
}}};

}  // namespace

std::string_view name_of(Precision precision) { return precision_facts[precision].names.front(); }

std::optional<Precision> parse_precision(std::string_view text) {
  const std::string name = to_lower(trim(text));
  if (name.empty()) return std::nullopt;
  for (const Precision precision : all_precisions) {
    if (std::ranges::count(precision_facts[precision].names, name) > 0) return precision;
  }
  return std::nullopt;
}

double bytes_of(Precision precision) { return precision_facts[precision].bytes; }

}  // namespace portent
