#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace portent {

/// What a kernel's time can go to.
enum class Resource : std::uint8_t {
  issue,
  fp16,
  fp32,
  fp64,
  integer,
  special,
  matrix,
  shared,
  l1,
  l2,
  l3,
  dram,
  atomics,
  latency,        ///< Waiting that the resident warps do not hide.
  launch,         ///< Starting the kernel and its blocks.
  compute,        ///< For models that do not tell the SM's units apart.
  communication,  ///< Between GPUs.
};

inline constexpr std::size_t resource_count = static_cast<std::size_t>(Resource::communication) + 1;

template <class T>
struct ByResource {
  std::array<T, resource_count> values{};

  T& operator[](Resource resource) { return values[static_cast<std::size_t>(resource)]; }
  const T& operator[](Resource resource) const { return values[static_cast<std::size_t>(resource)]; }
};

inline constexpr std::array<Resource, resource_count> all_resources = [] {
  std::array<Resource, resource_count> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Resource>(i);
  return all;
}();

/// The first of those that tie.
inline Resource largest_of(const ByResource<double>& amounts) {
  return static_cast<Resource>(std::ranges::max_element(amounts.values) - amounts.values.begin());
}

/// The id in JSON and CSV: "dram", "fp64", "latency".
std::string_view name_of(Resource resource);
/// For people: "DRAM", "FP64", "shared memory".
std::string_view label_of(Resource resource);

}  // namespace portent
