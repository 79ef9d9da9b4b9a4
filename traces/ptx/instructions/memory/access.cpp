#include "traces/ptx/instructions/memory/access.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "traces/ptx/analyse/transactions.hpp"
#include "traces/ptx/limits.hpp"

namespace portent::ptx {
namespace {

/// A GPU does not notice a read that ends this near to its allocation, and real programs make such reads.
constexpr std::int64_t forgiven_bytes = 1 << 16;
constexpr std::size_t most_atomic_places = 1 << 14;
/// Addresses that lie this close are served by one slice of L2.
constexpr std::uint64_t slice_run_bytes = 512;

PORTENT_VECTORISED Access::Span survey(Lanes& out, const Lanes& bases, std::uint64_t offset, std::uint64_t mask,
                                       Mask lanes, int size_bits) {
  const std::uint64_t first = bases[first_lane(lanes)];
  Lanes addresses;
  std::int64_t lowest = INT64_MAX;
  std::int64_t highest = INT64_MIN;
  std::uint64_t bits = 0;
  std::uint64_t gaps = 0;
  for (std::uint64_t lane = 0; lane < warp_lanes; ++lane) {
    const std::uint64_t base = blend(all_bits_if((lanes & lane_bits[lane]) != 0), bases[lane], first);
    addresses[lane] = (base + offset) & mask;
    lowest = std::min(lowest, static_cast<std::int64_t>(addresses[lane]));
    highest = std::max(highest, static_cast<std::int64_t>(addresses[lane]));
    bits |= addresses[lane];
    gaps |= base - first - (lane << size_bits);
  }
  out = addresses;
  const auto width = static_cast<std::uint64_t>(highest) - static_cast<std::uint64_t>(lowest);
  return {static_cast<std::uint64_t>(lowest), static_cast<std::uint64_t>(highest), bits,
          gaps == 0 && width == std::uint64_t{warp_lanes - 1} << size_bits};
}

PORTENT_VECTORISED void aim(Places& out, const Lanes& addresses, std::byte* memory, std::uint64_t start) {
  alignas(64) Places places;
  for (unsigned lane = 0; lane < warp_lanes; ++lane) places[lane] = memory + (addresses[lane] - start);
  out = places;
}

void copy_piece(std::byte* to, const std::byte* from, std::size_t size) {
  switch (size) {
    case 4:
      std::memcpy(to, from, 4);
      break;
    case 8:
      std::memcpy(to, from, 8);
      break;
    case 16:
      std::memcpy(to, from, 16);
      break;
    default:
      std::memcpy(to, from, size);
  }
}

Space space_of_address(std::uint64_t address) {
  if (address < shared_window || address >= function_window) return Space::global;
  return address < local_window ? Space::shared : Space::local;
}

bool is_on_chip(Space space) { return space == Space::shared || space == Space::local || space == Space::argument; }

}  // namespace

Access::Access(const Instruction& instruction, Context& context, Direction direction, std::size_t size)
    : Access(instruction, context, {direction, instruction.space, size, context.active}, context[instruction.in[0]],
             instruction.offsets[0]) {}

Access::Access(const Instruction& instruction, Context& context, const Request& request, const Lanes& bases,
               std::uint64_t offset)
    : instruction_(instruction), context_(context), request_(request) {
  if (request.lanes == 0) return;
  const std::uint64_t mask = low_bits(is_on_chip(request.space) ? 32 : context.launch.program.address_bits);
  span_ = survey(addresses_, bases, offset, mask, request.lanes, std::countr_zero(request.size));
  if (context.launch.tracks_made_up &&
      (context.is_made_up(instruction.in[request.address_input]) || context.is_made_up(instruction.guard))) {
    context.cluster.counts.remark(Remark::made_up_address, instruction.line);
  }

  Space space = request.space;
  if (space == Space::generic && space_of_address(span_.lowest) == space_of_address(span_.highest)) {
    space = space_of_address(span_.lowest);
    if (space != Space::global)
      span_ = survey(addresses_, bases, offset, window_bytes - 1, request.lanes, std::countr_zero(request.size));
  }
  if (!locate_together(space)) locate_apart(space);
  if (global_ != 0) count_global();
}

/// The usual case: all lanes lie in one piece of memory.
bool Access::locate_together(Space space) {
  const bool is_aligned = (span_.bits & (request_.size - 1)) == 0 || space == Space::argument;
  if (!is_aligned || space == Space::generic) return false;
  if (space == Space::shared) {
    if (span_.highest + request_.size > context_.block.shared.size()) return false;
    aim(places_, addresses_, context_.block.shared.data(), 0);
    count_on_chip(space, request_.lanes);
    return is_flat_ = true;
  }
  if (is_on_chip(space)) {
    const std::size_t bytes = context_.warp.stack_bytes();
    if (span_.highest + request_.size > bytes) return false;
    for (unsigned lane = 0; lane < warp_lanes; ++lane)
      places_[lane] = &context_.warp.stacks[lane * bytes + addresses_[lane]];
    count_on_chip(space, request_.lanes);
    return true;
  }

  const Buffer*& last = context_.cluster.last_buffers[instruction_.id];
  const Buffer* buffer = last;
  if (buffer == nullptr || !buffer->holds(span_.lowest, request_.size))
    buffer = nearest_buffer(context_.launch.buffers, span_.lowest);
  if (buffer == nullptr || !buffer->holds(span_.lowest, request_.size) ||
      !buffer->holds(span_.highest, request_.size) || (buffer->is_constant && request_.direction != Direction::load)) {
    return false;
  }
  if (std::exchange(last, buffer) != buffer) use_buffer(*buffer);
  if (request_.direction != Direction::store && buffer->fill != Fill::stored) context_.result_is_made_up = true;
  if (!buffer->is_constant) global_ = request_.lanes;
  if (buffer->memory != nullptr) {
    aim(places_, addresses_, buffer->memory, buffer->address);
    return is_flat_ = true;
  }
  is_direct_ = false;
  places_.fill(nullptr);
  buffers_.fill(buffer);
  if (request_.lanes == all_lanes) buffer_of_all_lanes_ = buffer;
  return true;
}

void Access::locate_apart(Space space) {
  places_.fill(spare_.front().data());
  spare_.front() = {};
  Mask shared = 0;
  Mask local = 0;
  each_lane(request_.lanes, [&](unsigned lane) {
    const Space own = space == Space::generic ? space_of_address(addresses_[lane]) : space;
    if (!is_on_chip(own)) return locate_in_buffer(lane);
    if (space == Space::generic) addresses_[lane] %= window_bytes;
    (own == Space::shared ? shared : local) |= Mask{1} << lane;
    if (own == Space::shared) return locate_in_shared(lane);
    const std::size_t bytes = context_.warp.stack_bytes();
    if (addresses_[lane] + request_.size > bytes || (own == Space::local && addresses_[lane] % request_.size != 0))
      fail_on_chip(lane, "local", bytes);
    places_[lane] = &context_.warp.stacks[lane * bytes + addresses_[lane]];
  });
  span_.highest = span_.lowest + window_bytes;  // It no longer says how near the lanes lie.
  if (shared != 0) count_on_chip(Space::shared, shared);
  if (local != 0) count_on_chip(space == Space::argument ? space : Space::local, local);
}

void Access::locate_in_shared(unsigned lane) {
  std::uint64_t& address = addresses_[lane];
  std::vector<Block>& blocks = context_.cluster.blocks;
  std::vector<std::byte>* shared = &context_.block.shared;
  if (const std::uint64_t rank = (address >> rank_shift) - 1; address >= shared->size() && rank < blocks.size()) {
    shared = &blocks[rank].shared;
    address &= low_bits(rank_shift);
  }
  if (address % request_.size != 0) fail_on_chip(lane, "shared", shared->size());
  if (address + request_.size <= shared->size()) {
    places_[lane] = &(*shared)[address];
  } else if (!forgives(lane, *shared, static_cast<std::int32_t>(address))) {
    fail_on_chip(lane, "shared", shared->size());
  }
}

void Access::locate_in_buffer(unsigned lane) {
  const std::uint64_t address = addresses_[lane];
  const Buffer* const buffer = nearest_buffer(context_.launch.buffers, address);
  if (buffer == nullptr)
    fail(lane, fmt::format("at address {:#x}, outside every buffer", address),
         "give each pointer a buffer:BYTES argument");
  const auto offset = static_cast<std::int64_t>(address - buffer->address);
  const bool is_outside = !buffer->holds(address, request_.size);
  const bool is_read_only = buffer->is_constant && request_.direction != Direction::load;
  const bool is_aligned = address % request_.size == 0;
  if (!buffer->is_constant) global_ |= Mask{1} << lane;
  if (is_outside && is_aligned && buffer->memory != nullptr && forgives(lane, {buffer->memory, buffer->bytes}, offset))
    return;
  if (is_outside || is_read_only || !is_aligned) {
    const char* const cause = is_outside ? "outside" : is_read_only ? "in the constant memory of" : "misaligned in";
    fail(lane,
         fmt::format("at offset {}, {} {}, which has {} bytes", offset, cause, printable(buffer->name), buffer->bytes),
         is_outside ? "give a larger buffer, or check the grid and the size arguments" : "check the pointer");
  }
  use_buffer(*buffer);
  if (request_.direction != Direction::store && buffer->fill != Fill::stored) context_.result_is_made_up = true;
  buffers_[lane] = buffer;
  places_[lane] = buffer->memory != nullptr ? buffer->memory + offset : nullptr;
  is_direct_ = is_direct_ && buffer->memory != nullptr;
}

/// Lets the lane read the part that lies inside `memory`, and zeros for the rest.
bool Access::forgives(unsigned lane, std::span<const std::byte> memory, std::int64_t offset) {
  const bool is_near = offset >= -forgiven_bytes && offset <= std::ssize(memory) + forgiven_bytes;
  if (context_.launch.host == nullptr || request_.direction != Direction::load || !is_near) return false;
  spare_[lane] = {};
  if (offset >= 0 && offset < std::ssize(memory)) std::ranges::copy(memory.subspan(offset), spare_[lane].begin());
  places_[lane] = spare_[lane].data();
  context_.cluster.counts.remark(Remark::read_past_end, instruction_.line);
  return true;
}

void Access::use_buffer(const Buffer& buffer) {
  BufferAccess& access = context_.cluster.accesses[&buffer];
  access.is_read |= request_.direction != Direction::store;
  access.is_written |= request_.direction != Direction::load;
}

void Access::fail(unsigned lane, const std::string& where, const std::string& remedy) const {
  const bool is_made_up = context_.is_made_up(instruction_.in[request_.address_input]);
  fault(context_, instruction_, lane,
        fmt::format("{} {} bytes {}", request_.direction == Direction::load ? "reads" : "writes", request_.size, where),
        is_made_up ? "the address stems from made-up data: give real contents with buffer:BYTES:FILE, bound them with "
                     "buffer:BYTES:random:LIMIT, or make a table of pointers with buffer:BYTES:pointers:EACH"
                   : remedy);
}

void Access::fail_on_chip(unsigned lane, const char* memory, std::size_t bytes) const {
  const std::uint64_t address = addresses_[lane];
  if (address + request_.size <= bytes)
    fail(lane, fmt::format("at the misaligned offset {}", address), "align the data to the size of the access");
  fail(
      lane,
      fmt::format("at offset {}, outside the {} bytes of {} memory", static_cast<std::int32_t>(address), bytes, memory),
      memory[0] == 's' ? "check the block's size, and give dynamic shared memory with --shared" : "check the index");
}

void Access::count_on_chip(Space space, Mask lanes) const {
  Block& block = context_.block;
  Counts& counts = context_.cluster.counts;
  if (context_.launch.tracks_made_up) {
    bool& holds = block.holds_made_up[static_cast<std::size_t>(space)];
    if (request_.direction != Direction::load) holds |= context_.result_is_made_up;
    if (request_.direction != Direction::store) context_.result_is_made_up |= holds;
  }
  if (!context_.cluster.counts_traffic || !request_.is_counted) return;
  if (space == Space::local) {
    (request_.direction == Direction::load ? counts.local_load_sectors : counts.local_store_sectors) +=
        static_cast<double>(local_sectors_of(addresses_, lanes, request_.size));
  }
  if (space != Space::shared || instruction_.merged_loads == 0) return;
  if (request_.direction == Direction::store)
    block.tiles.written_bytes += static_cast<double>(request_.size) * lane_count(lanes);
  const bool is_atomic = request_.direction == Direction::atomic;
  const std::size_t size = request_.size * instruction_.merged_loads;
  const bool is_one_row = !is_atomic && span_.highest - span_.lowest < (size <= 4 ? 125 : 1) && size <= 8;
  const BankPasses banks = is_one_row ? BankPasses{1, 0} : bank_passes(addresses_, lanes, size, is_atomic);
  counts.shared_requests += 1;
  counts.shared_atomic_requests += is_atomic ? 1 : 0;
  counts.shared_passes += banks.passes;
  counts.shared_conflicts += banks.conflicts;
}

/// A slice of L2 updates one sector at a time, and each word of it once; FP64 takes two turns. The assembler joins a
/// warp's integer updates of one word.
void Access::count_atomic_turns() const {
  const bool is_joined = span_.lowest == span_.highest && !instruction_.type.is_real() && !instruction_.has("cas");
  std::map<std::uint64_t, int> by_word;
  each_lane(global_, [&](unsigned lane) { ++by_word[addresses_[lane]]; });
  std::map<std::uint64_t, int> by_sector;
  for (const auto& [address, lanes] : by_word)
    by_sector[address / sector_bytes] = std::max(by_sector[address / sector_bytes], is_joined ? 1 : lanes);
  auto& turns = context_.cluster.atomic_turns;
  for (const auto& [sector, count] : by_sector) {
    const std::uint64_t place = sector * sector_bytes / slice_run_bytes;
    if (turns.size() < most_atomic_places || turns.contains(place))
      turns[place] += count * (instruction_.type == f64_type ? 2 : 1);
  }
}

void Access::count_global() const {
  Cluster& cluster = context_.cluster;
  const Direction direction = request_.direction;
  if (direction != Direction::load) {
    context_.warp.last_store = &instruction_;
    context_.warp.last_store_lanes = global_;
    if (cluster.memory.held_bytes() > max_written_bytes)
      fail(first_lane(global_), fmt::format("after the launch has written {} bytes", max_written_bytes),
           "use a smaller problem, or leave --full out");
  }
  if (!cluster.counts_traffic || !request_.is_counted) return;

  const std::size_t writes = direction == Direction::load ? 0 : 1;
  std::size_t& room = cluster.stream_room[writes];
  const Sectors sectors = sectors_of(addresses_, global_, request_.size, room > 0);
  Traffic& traffic = direction == Direction::load    ? cluster.counts.loads
                     : direction == Direction::store ? cluster.counts.stores
                                                     : cluster.counts.atomics;
  traffic.requests += 1;
  traffic.sectors += static_cast<double>(sectors.count);
  traffic.used_bytes += static_cast<double>(sectors.used_bytes);
  if (direction == Direction::atomic) cluster.counts.atomic_lanes += lane_count(global_);
  if (room == 0) return;
  if (direction == Direction::atomic) count_atomic_turns();
  if (direction != Direction::store) ++context_.global_requests;
  for (std::size_t i = 0; i < sectors.count && room > 0; ++i, --room)
    cluster.stream.push_back(sectors.numbers[i] * 2 + writes);
}

void Access::note_poll() const {
  std::uint64_t hash = instruction_.id;
  each_lane(request_.lanes, [&](unsigned lane) {
    hash = hash * 0x100000001b3 + addresses_[lane];
    for (const Slot slot : instruction_.out) hash = hash * 0x100000001b3 + context_[slot][lane];
  });
  auto& recent = context_.warp.last_polls;
  context_.cluster.polls_global |= global_ != 0;
  if (std::ranges::count(recent, hash) > 0) {
    context_.polled_in_vain = true;
    return;
  }
  std::shift_right(recent.begin(), recent.end(), 1);
  recent.front() = hash;
}

bool Access::read_made_up(Lanes& values) const {
  const Buffer* const buffer = buffer_of_all_lanes_;
  if (buffer == nullptr || (buffer->fill != Fill::ramp && buffer->fill != Fill::random)) return false;
  if (buffer->element.bytes() != request_.size || context_.cluster.memory.has_written(*buffer)) return false;
  values = addresses_;
  make_up_elements(*buffer, values);
  return true;
}

void Access::read(unsigned lane, std::byte* out) const {
  if (places_[lane] != nullptr) return copy_piece(out, places_[lane], request_.size);
  context_.cluster.memory.read(*buffers_[lane], addresses_[lane], {out, request_.size});
}

void Access::write(unsigned lane, const std::byte* bytes) const {
  if (places_[lane] != nullptr) return copy_piece(places_[lane], bytes, request_.size);
  context_.cluster.memory.write(*buffers_[lane], addresses_[lane], {bytes, request_.size});
}

void move_range(const Instruction& instruction, Context& context, Access::Request request, std::uint64_t address,
                std::span<std::byte> bytes) {
  request.size = std::size_t{1} << std::countr_zero(address | bytes.size() | 16);
  Lanes steps;
  for (unsigned lane = 0; lane < warp_lanes; ++lane) steps[lane] = lane * request.size;
  for (std::size_t done = 0; done < bytes.size(); done += warp_lanes * request.size) {
    request.lanes = static_cast<Mask>(
        low_bits(static_cast<int>(std::min<std::size_t>((bytes.size() - done) / request.size, warp_lanes))));
    const Access access(instruction, context, request, steps, address + done);
    each_lane(request.lanes, [&](unsigned lane) {
      std::byte* const own = &bytes[done + steps[lane]];
      request.direction == Direction::load ? access.read(lane, own) : access.write(lane, own);
    });
  }
}

}  // namespace portent::ptx
