// Arrays, textures and surfaces.

#include <algorithm>
#include <bit>
#include <memory>

#include "emulate/cuda/arrays.hpp"
#include "emulate/cuda/entry.hpp"

namespace portent::emulation {
namespace {

/// cudaResourceDesc. An array has only `start`; linear memory has its size in `width`.
struct ResourceDescription {
  enum class Kind : std::int32_t { array, mipmap, linear, pitched };
  Kind kind;
  const void* start;
  ChannelFormat format;
  std::size_t width;
  std::size_t height;
  std::size_t pitch;
};

/// The start of cudaTextureDesc.
struct TextureDescription {
  std::array<int, 3> edges;
  int interpolates;
  int gives_unit_values;
  int is_srgb;
  std::array<float, 4> border;
  int has_unit_coordinates;
};

constexpr unsigned layered_array = 1;

ptx::Texture texture_in(const void* start, const ChannelFormat& format, const Extent& texels, std::size_t pitch) {
  const int bits = format.bits[0];
  const auto channels = static_cast<std::size_t>(std::ranges::count(format.bits, bits));
  require((bits == 8 || bits == 16 || bits == 32) && std::has_single_bit(channels) && format.kind >= 0 &&
          format.kind <= (bits == 8 ? 1 : 2));
  const auto length = [](std::size_t count) {
    return static_cast<std::int64_t>(std::clamp<std::size_t>(count, 1, std::size_t{1} << 40));
  };
  return {.address = address_of(start),
          .size = {length(texels.width), length(texels.height), length(texels.depth)},
          .row_bytes = pitch,
          .channel = *ptx::parse_type("suf"[format.kind] + std::to_string(bits)),
          .channels = channels};
}

ptx::Texture texture_of(const ResourceDescription& resource) {
  using Kind = ResourceDescription::Kind;
  require(resource.start != nullptr && resource.kind != Kind::mipmap);
  if (resource.kind == Kind::pitched)
    return texture_in(resource.start, resource.format, {resource.width, resource.height}, resource.pitch);
  if (resource.kind == Kind::linear)
    return texture_in(resource.start, resource.format,
                      {resource.width / std::max<std::size_t>(resource.format.texel_bytes(), 1)}, resource.width);
  const Array& array = *static_cast<const Array*>(resource.start);
  const bool is_layered_line = (array.flags & layered_array) != 0 && array.extent.height == 0;
  return texture_in(array.memory.start, array.format,
                    is_layered_line ? Extent{array.extent.width, array.extent.depth} : array.extent,
                    array.memory.pitch);
}

/// Handles are not used twice, so that equal arguments mean equal textures.
void add_texture(Gpu& gpu, std::uint64_t* handle, const ptx::Texture& texture) {
  static std::uint64_t last_handle = 0;
  give(handle, ++last_handle);
  gpu.host.textures[last_handle] = texture;
}

}  // namespace

PORTENT_EXPORT ChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, int kind) {
  return {{x, y, z, w}, kind};
}

PORTENT_CALL(cudaMalloc3DArray, Array** array, const ChannelFormat* format, Extent extent, unsigned flags) {
  return on_gpu([&](Gpu& gpu) {
    require(array != nullptr && format != nullptr && format->texel_bytes() * extent.width != 0);
    const Extent bytes{extent.width * format->texel_bytes(), std::max<std::size_t>(extent.height, 1),
                       std::max<std::size_t>(extent.depth, 1)};
    *array = std::make_unique<Array>(Array{allocate_pitched(gpu, bytes), *format, extent, flags}).release();
  });
}

PORTENT_CALL(cudaMallocArray, Array** array, const ChannelFormat* format, std::size_t width, std::size_t height,
             unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

PORTENT_CALL(cudaFreeArray, Array* array) {
  return on_gpu([&](Gpu& gpu) {
    if (const std::unique_ptr<Array> owned{array}) gpu.memory.release(owned->memory.start);
  });
}

PORTENT_CALL(cudaGetChannelDesc, ChannelFormat* format, const Array* array) {
  return array != nullptr ? answer(format, array->format) : Status::invalid_value;
}

PORTENT_CALL(cudaArrayGetInfo, ChannelFormat* format, Extent* extent, unsigned* flags, const Array* array) {
  if (array == nullptr) return Status::invalid_value;
  if (format != nullptr) *format = array->format;
  if (extent != nullptr) *extent = array->extent;
  if (flags != nullptr) *flags = array->flags;
  return Status::success;
}

PORTENT_CALL(cudaCreateTextureObject, std::uint64_t* handle, const ResourceDescription* resource,
             const TextureDescription* reading, const void* /*view*/) {
  return on_gpu([&](Gpu& gpu) {
    require(resource != nullptr && reading != nullptr);
    ptx::Texture texture = texture_of(*resource);
    texture.has_unit_coordinates = reading->has_unit_coordinates != 0;
    texture.interpolates = reading->interpolates != 0;
    texture.gives_unit_values = reading->gives_unit_values != 0 && !texture.channel.is_real();
    texture.border = reading->border;
    for (std::size_t axis = 0; axis < texture.edges.size(); ++axis) {
      // Only unit coordinates wrap or mirror.
      const auto edge = static_cast<ptx::Edge>(reading->edges[axis] & 3);
      texture.edges[axis] = texture.has_unit_coordinates || edge == ptx::Edge::border ? edge : ptx::Edge::clamp;
    }
    add_texture(gpu, handle, texture);
  });
}

PORTENT_CALL(cudaCreateSurfaceObject, std::uint64_t* handle, const ResourceDescription* resource) {
  return on_gpu([&](Gpu& gpu) {
    require(resource != nullptr);
    add_texture(gpu, handle, texture_of(*resource));
  });
}

PORTENT_CALL(cudaDestroyTextureObject, std::uint64_t handle) {
  return on_gpu([&](Gpu& gpu) { gpu.host.textures.erase(handle); });
}
PORTENT_CALL(cudaDestroySurfaceObject, std::uint64_t handle) { return cudaDestroyTextureObject(handle); }

}  // namespace portent::emulation
