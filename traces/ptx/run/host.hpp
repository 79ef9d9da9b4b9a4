#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string_view>

#include "traces/kernel.hpp"
#include "traces/ptx/parse/types.hpp"

namespace portent::ptx {

/// What lies past the edge of a texture, in CUDA's order.
enum class Edge : std::uint8_t { wrap, clamp, mirror, border };

/// A texture or a surface: rows of texels in one buffer. Layers lie along the last axis that it has.
struct Texture {
  std::uint64_t address = 0;
  Dim3 size{1, 1, 1};  ///< In texels.
  std::uint64_t row_bytes = 0;
  Type channel = f32_type;
  std::size_t channels = 1;
  std::array<Edge, 3> edges{Edge::clamp, Edge::clamp, Edge::clamp};
  std::array<float, 4> border{};
  bool interpolates = false;
  bool has_unit_coordinates = false;  ///< They run from 0 to 1.
  bool gives_unit_values = false;     ///< Integers are read as reals up to 1.

  std::size_t texel_bytes() const { return channel.bytes() * channels; }
};

/// The 128 bytes that describe a tensor to its copies, in a layout of our own. The first axis is the dense one.
struct TensorMap {
  static constexpr std::uint64_t known_mark = 0x70616d726f736e74;
  static constexpr std::size_t most_axes = 5;

  std::uint64_t mark = known_mark;
  std::uint64_t address = 0;
  std::array<std::uint64_t, most_axes> sizes{};    ///< In elements.
  std::array<std::uint64_t, most_axes> strides{};  ///< In bytes; the first is an element's.
  std::array<std::uint16_t, most_axes> box{};      ///< The elements of one copy.
  std::uint16_t swizzle_bytes = 0;
  std::array<std::uint32_t, 5> unused{};
};
static_assert(sizeof(TensorMap) == 128);

/// What a running program lends its kernels. Blocks call it from several threads.
struct Host {
  std::map<std::uint64_t, Texture> textures;  ///< By handle.
  std::function<void(std::string_view text)> print;
  /// Gives 0 where the heap is full.
  std::function<std::uint64_t(std::uint64_t bytes)> allocate;
  std::function<void(std::uint64_t address)> release;
};

}  // namespace portent::ptx
