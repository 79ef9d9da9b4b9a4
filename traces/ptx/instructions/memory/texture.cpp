// Textures and surfaces, by the rules of the CUDA programming guide's appendix on texture fetching.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/instructions/memory/access.hpp"

namespace portent::ptx {
namespace {

/// The modes, in the order of bind_texture().
enum Geometry : std::uint32_t { line, plane, box, layered_line, layered_plane };

using Texel = std::array<double, 4>;
using Position = std::array<double, 3>;

std::size_t filtered_axes(const Instruction& instruction) { return instruction.mode % layered_line + 1; }
bool is_layered(const Instruction& instruction) { return instruction.mode >= layered_line; }

/// Without a host the handle means nothing. The texture is then taken to be vast, and as wide as the results in use.
Texture made_up_texture(const Instruction& instruction, Context& context) {
  constexpr int room_bits = 34;
  context.cluster.counts.remark(Remark::made_up_texture, instruction.line);
  const std::size_t axes = filtered_axes(instruction) + (is_layered(instruction) ? 1 : 0);
  const std::size_t values = instruction.name == "sust" ? 4 : std::clamp<std::size_t>(instruction.used_results, 1, 4);
  Texture texture{.address = context.launch.texture_room +
                             (((context.uniform(instruction, 0) + instruction.in[0]) % 32) << room_bits),
                  .channel = instruction.type.is_real() ? f32_type : u32_type,
                  .channels = instruction.name == "tld4" ? 1 : std::bit_ceil(values)};
  for (std::size_t axis = 0; axis < axes; ++axis) texture.size[axis] = std::int64_t{1} << ((room_bits - 4) / axes);
  texture.row_bytes = texture.size[0] * texture.texel_bytes();
  return texture;
}

Texture texture_of(const Instruction& instruction, Context& context, unsigned lane) {
  if (context.launch.host == nullptr) return made_up_texture(instruction, context);
  const auto found = context.launch.host->textures.find(context[instruction.in[0]][lane]);
  if (found != context.launch.host->textures.end()) return found->second;
  fault(context, instruction, lane, "uses a texture or a surface that does not exist", "create it first");
}

/// Calls `action(texture, lanes)` for each handle that the active lanes have.
template <class Action>
void each_texture(const Instruction& instruction, Context& context, Action action) {
  const Lanes handles = context[instruction.in[0]];
  for (Mask left = context.active; left != 0;) {
    Mask lanes = 0;
    each_lane(left, [&](unsigned lane) { lanes |= handles[lane] == handles[first_lane(left)] ? Mask{1} << lane : 0; });
    action(texture_of(instruction, context, first_lane(lanes)), lanes);
    left &= ~lanes;
  }
}

/// In texels. A layer comes first among the operands, and last here.
Position position_of(const Instruction& instruction, const Context& context, const Texture& texture, unsigned lane) {
  const bool is_real = instruction.is({"tex", "tld4"}) && instruction.source_type.is_real();
  const std::size_t axes = filtered_axes(instruction);
  Position position{};
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const std::uint64_t bits = context[instruction.input((is_layered(instruction) ? 2 : 1) + axis)][lane];
    const double value = is_real ? number_in<float>(bits) : static_cast<double>(number_in<std::int32_t>(bits));
    const double scale = is_real && texture.has_unit_coordinates ? static_cast<double>(texture.size[axis]) : 1;
    position[axis] = std::isnan(value) ? 0 : std::clamp(value * scale, -0x1p40, 0x1p40);
  }
  if (is_layered(instruction)) {
    position[axes] = std::min(static_cast<double>(context[instruction.in[1]][lane] & low_bits(32)),
                              static_cast<double>(texture.size[axes] - 1));
  }
  return position;
}

/// Nothing for the border.
std::optional<std::int64_t> inside_edge(std::int64_t index, std::int64_t size, Edge edge) {
  if (index >= 0 && index < size) return index;
  if (edge == Edge::border) return std::nullopt;
  if (edge == Edge::clamp) return std::clamp<std::int64_t>(index, 0, size - 1);
  const std::int64_t turn = (index % (2 * size) + 2 * size) % (2 * size);
  return edge == Edge::mirror && turn >= size ? 2 * size - 1 - turn : turn % size;
}

std::optional<std::uint64_t> address_of_texel(const Texture& texture, const Position& position) {
  Dim3 index{};
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    const auto inside =
        inside_edge(static_cast<std::int64_t>(std::floor(position[axis])), texture.size[axis], texture.edges[axis]);
    if (!inside) return std::nullopt;
    index[axis] = *inside;
  }
  return texture.address + (index[2] * texture.size[1] + index[1]) * texture.row_bytes +
         index[0] * texture.texel_bytes();
}

Texel decode_texel(const Texture& texture, const std::byte* bytes) {
  Texel texel{0, 0, 0, 0};
  const Width width(texture.channel);
  for (std::size_t i = 0; i < texture.channels; ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes + i * texture.channel.bytes(), texture.channel.bytes());
    texel[i] = value_of_element(bits, texture.channel);
    if (texture.gives_unit_values) texel[i] = std::max(texel[i] / static_cast<double>(width.mask ^ width.sign), -1.0);
  }
  return texel;
}

/// One request: the texel at each lane's position, moved by `step`.
std::array<Texel, warp_lanes> fetch_texels(const Instruction& instruction, Context& context, const Texture& texture,
                                           Mask lanes, const std::array<Position, warp_lanes>& positions,
                                           const Position& step) {
  std::array<Texel, warp_lanes> texels{};
  Lanes addresses{};
  Mask inside = 0;
  each_lane(lanes, [&](unsigned lane) {
    const Position& own = positions[lane];
    const auto address = address_of_texel(texture, {own[0] + step[0], own[1] + step[1], own[2] + step[2]});
    addresses[lane] = address.value_or(0);
    inside |= address ? Mask{1} << lane : 0;
    std::ranges::copy(texture.border, texels[lane].begin());
  });
  const Access access(instruction, context, {Direction::load, Space::global, texture.texel_bytes(), inside, 1},
                      addresses, 0);
  each_lane(inside, [&](unsigned lane) {
    std::array<std::byte, 16> bytes{};
    access.read(lane, bytes.data());
    texels[lane] = decode_texel(texture, bytes.data());
  });
  return texels;
}

/// The hardware keeps 8 bits of the fraction.
double weight_of_corner(const Position& position, const Position& step, std::size_t axes) {
  double weight = 1;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const double fraction = std::round((position[axis] - std::floor(position[axis])) * 256) / 256;
    weight *= step[axis] != 0 ? fraction : 1 - fraction;
  }
  return weight;
}

void fetch_from(const Instruction& instruction, Context& context, Texture texture, Mask lanes) {
  const bool gathers = instruction.name == "tld4";
  const bool is_real = instruction.source_type.is_real();
  const std::size_t axes = gathers || (texture.interpolates && is_real) ? filtered_axes(instruction) : 0;
  if (!is_real && instruction.mode == line && context.launch.host != nullptr) texture.edges[0] = Edge::border;
  std::array<Position, warp_lanes> positions{};
  each_lane(lanes, [&](unsigned lane) {
    positions[lane] = position_of(instruction, context, texture, lane);
    for (std::size_t axis = 0; axis < axes; ++axis) positions[lane][axis] -= 0.5;
  });

  std::array<Texel, warp_lanes> results{};
  const std::uint32_t gathered = modifier_index(instruction, {"r", "g", "b", "a"}).value_or(0);
  for (unsigned corner = 0; corner < 1U << axes; ++corner) {
    const Position step{1.0 * (corner & 1), 1.0 * (corner >> 1 & 1), 1.0 * (corner >> 2)};
    const std::array<Texel, warp_lanes> texels = fetch_texels(instruction, context, texture, lanes, positions, step);
    each_lane(lanes, [&](unsigned lane) {
      if (gathers) results[lane][std::array{3, 2, 0, 1}[corner % 4]] = texels[lane][gathered];
      const double weight = gathers ? 0 : weight_of_corner(positions[lane], step, axes);
      for (std::size_t i = 0; i < texture.channels && weight != 0; ++i) results[lane][i] += weight * texels[lane][i];
    });
  }
  // A program may read a texel as another type of the same width, so the texture's own type decides the bits.
  const bool gives_reals = texture.channel.is_real() || texture.gives_unit_values;
  const Type& real = instruction.type.is_real() ? instruction.type : f32_type;
  for (std::size_t i = 0; i < std::min<std::size_t>(instruction.out.size(), 4); ++i) {
    each_lane(lanes, [&](unsigned lane) {
      const double value = results[lane][i];
      context[instruction.out[i]][lane] =
          gives_reals ? encode_real(value, real) : static_cast<std::int64_t>(value) & low_bits(32);
    });
  }
}

void run_texture(const Instruction& instruction, Context& context) {
  each_texture(instruction, context,
               [&](const Texture& texture, Mask lanes) { fetch_from(instruction, context, texture, lanes); });
}

/// suld.b and sust.b, whose x counts bytes.
void access_surface(const Instruction& instruction, Context& context, Texture surface, Mask lanes) {
  const bool is_store = instruction.name == "sust";
  const std::size_t count = std::size_t{1} << modifier_index(instruction, {"", "v2", "v4"}).value_or(0);
  const std::size_t each = instruction.type.bytes();
  surface.size[0] = std::max<std::int64_t>(
      surface.size[0] * static_cast<std::int64_t>(surface.texel_bytes()) / static_cast<std::int64_t>(count * each), 1);
  surface.channel = instruction.type;
  surface.channels = count;
  surface.edges.fill(instruction.has("clamp") || context.launch.host == nullptr ? Edge::clamp : Edge::border);
  Lanes addresses{};
  Mask inside = 0;
  each_lane(lanes, [&](unsigned lane) {
    Position position = position_of(instruction, context, surface, lane);
    position[0] /= static_cast<double>(count * each);
    const std::optional<std::uint64_t> address = address_of_texel(surface, position);
    if (!address && instruction.has("trap"))
      fault(context, instruction, lane, "reaches outside a surface", "check the coordinates");
    addresses[lane] = address.value_or(0);
    inside |= address ? Mask{1} << lane : 0;
  });
  const Access access(instruction, context,
                      {is_store ? Direction::store : Direction::load, Space::global, count * each, inside, 1},
                      addresses, 0);
  each_lane(lanes, [&](unsigned lane) {
    std::array<std::byte, max_access_bytes> bytes{};
    if (!is_store && has_lane(inside, lane)) access.read(lane, bytes.data());
    for (std::size_t i = 0; i < count; ++i) {
      if (is_store) {
        std::memcpy(&bytes[i * each], &context[instruction.input(instruction.in.size() - count + i)][lane], each);
      } else {
        std::memcpy(&(context[instruction.output(i)][lane] = 0), &bytes[i * each], each);
      }
    }
    if (is_store && has_lane(inside, lane)) access.write(lane, bytes.data());
  });
}

void run_surface(const Instruction& instruction, Context& context) {
  each_texture(instruction, context,
               [&](const Texture& surface, Mask lanes) { access_surface(instruction, context, surface, lanes); });
}

/// Where the place of a texel cannot be worked out, each lane is taken to bring 4 bytes of its own.
void count_texture(const Instruction& instruction, Context& context) {
  context.cluster.counts.unaddressed_bytes += 4.0 * lane_count(context.active);
  give_zeros(instruction, context);
}

template <Handler Run>
void run_if_placed(const Instruction& instruction, Context& context) {
  (context.launch.host != nullptr || context.launch.texture_room != 0 ? Run : count_texture)(instruction, context);
}

}  // namespace

std::optional<Binding> bind_texture(Instruction& instruction) {
  if (!uses_texture(instruction)) return std::nullopt;
  const auto geometry = modifier_index(instruction, {"1d", "2d", "3d", "a1d", "a2d"});
  const bool is_fetch = instruction.is({"tex", "tld4"});
  const bool is_plain =
      instruction.type.packed == 1 && (is_fetch || (instruction.has("b") && instruction.name != "sured"));
  if (!geometry || !is_plain || instruction.type.bits < 8 || instruction.type.bits > 64) {
    instruction.support = Support::counted;
    return Binding{count_texture};
  }
  instruction.mode = *geometry;
  return Binding{is_fetch ? run_if_placed<run_texture> : run_if_placed<run_surface>, 0, 2};
}

}  // namespace portent::ptx
