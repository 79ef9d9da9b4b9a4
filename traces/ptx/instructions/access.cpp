#include "traces/ptx/instructions/access.hpp"

#include <fmt/format.h>

#include <cstring>

#include "base/text.hpp"
#include "traces/ptx/limits.hpp"
#include "traces/ptx/transactions.hpp"

namespace portent::ptx {

Access::Access(const Instruction& instruction, Context& context, Direction direction, std::size_t size)
    : Access(instruction, context, {direction, instruction.space, size, context.active}, context[instruction.in[0]],
             instruction.offsets[0]) {}

Access::Access(const Instruction& instruction, Context& context, const Request& request, const Lanes& bases,
               std::uint64_t offset)
    : instruction_(instruction), context_(context), request_(request) {
  const bool is_on_chip =
      request.space == Space::shared || request.space == Space::local || request.space == Space::argument;
  const std::uint64_t mask = low_bits(is_on_chip ? 32 : context.block.launch.program.address_bits);
  for (unsigned lane = 0; lane < warp_lanes; ++lane) addresses_[lane] = (bases[lane] + offset) & mask;
  std::size_t& line = context.block.counts.made_up_address_line;
  if (line == 0 && (context.made_up[instruction.in[request.address_input]] | context.made_up[instruction.guard]) != 0) {
    line = instruction.line;
  }
  if (is_on_chip) {
    locate_on_chip(request.space, request.lanes);
    return;
  }
  Mask shared = 0;
  Mask local = 0;
  each_lane(request.space == Space::generic ? request.lanes : 0, [&](unsigned lane) {
    if (addresses_[lane] < shared_window || addresses_[lane] >= function_window) return;
    (addresses_[lane] < local_window ? shared : local) |= Mask{1} << lane;
    addresses_[lane] %= window_bytes;
  });
  locate_on_chip(Space::shared, shared);
  locate_on_chip(Space::local, local);
  locate_in_buffers(request.lanes & ~shared & ~local);
}

void Access::fail(unsigned lane, const std::string& where, const std::string& remedy) const {
  const bool is_made_up = context_.made_up[instruction_.in[request_.address_input]] != 0;
  fault(context_, instruction_, lane,
        fmt::format("{} {} bytes {}", request_.direction == Direction::load ? "reads" : "writes", request_.size, where),
        is_made_up ? "the address stems from made-up data: give real contents with buffer:BYTES:FILE, or bound them "
                     "with buffer:BYTES:random:LIMIT"
                   : remedy);
}

void Access::track_made_up_data(Space space) const {
  bool& holds = context_.block.holds_made_up[static_cast<std::size_t>(space)];
  if (request_.direction != Direction::load) holds |= context_.result_is_made_up;
  if (request_.direction != Direction::store) context_.result_is_made_up |= holds;
}

void Access::locate_on_chip(Space space, Mask lanes) {
  if (lanes == 0) return;
  Block& block = context_.block;
  const bool is_shared = space == Space::shared;
  each_lane(lanes, [&](unsigned lane) {
    std::vector<std::byte>& memory = is_shared ? block.shared : context_.warp.stacks[lane];
    const std::uint64_t address = addresses_[lane];
    if (address + request_.size > memory.size()) {
      fail(lane,
           fmt::format("at offset {}, outside the {} bytes of {} memory", static_cast<std::int32_t>(address),
                       memory.size(), is_shared ? "shared" : "local"),
           is_shared ? "check the block's size, and give dynamic shared memory with --shared" : "check the index");
    }
    if ((address & (request_.size - 1)) != 0 && space != Space::argument) {
      fail(lane, fmt::format("at the misaligned offset {}", address), "align the data to the size of the access");
    }
    on_chip_[lane] = &memory[address];
  });
  track_made_up_data(space);
  if (space == Space::local) block.counts.local_bytes += static_cast<double>(request_.size) * std::popcount(lanes);
  if (!is_shared || instruction_.merged_loads == 0) return;
  const BankPasses banks = bank_passes(addresses_, lanes, request_.size * instruction_.merged_loads,
                                       request_.direction == Direction::atomic);
  block.counts.shared_requests += 1;
  block.counts.shared_passes += banks.passes;
  block.counts.shared_conflicts += banks.conflicts;
}

void Access::locate_in_buffers(Mask lanes) {
  if (lanes == 0) return;
  const Buffer* buffer = nullptr;
  Mask global = 0;
  each_lane(lanes, [&](unsigned lane) {
    const std::uint64_t address = addresses_[lane];
    if (buffer == nullptr || address - buffer->address >= buffer->bytes)
      buffer = nearest_buffer(context_.block.launch.buffers, address);
    if (buffer == nullptr) {
      fail(lane, fmt::format("at address {:#x}, outside every buffer", address),
           "give each pointer a buffer:BYTES argument");
    }
    const std::uint64_t offset = address - buffer->address;
    const bool is_outside = offset >= buffer->bytes || request_.size > buffer->bytes - offset;
    const bool is_read_only = buffer->is_constant && request_.direction != Direction::load;
    if (is_outside || is_read_only || (address & (request_.size - 1)) != 0) {
      const char* const cause = is_outside ? "outside" : is_read_only ? "in the constant memory of" : "misaligned in";
      fail(lane,
           fmt::format("at offset {}, {} {}, which has {} bytes", static_cast<std::int64_t>(offset), cause,
                       printable(buffer->name), buffer->bytes),
           is_outside ? "give a larger buffer, or check the grid and the size arguments" : "check the pointer");
    }
    buffers_[lane] = buffer;
    if (!buffer->is_constant) global |= Mask{1} << lane;
    if (request_.direction != Direction::store && buffer->fill != Fill::stored) context_.result_is_made_up = true;
  });
  if (global != 0) count_global(global);
}

void Access::count_global(Mask lanes) const {
  Block& block = context_.block;
  const Direction direction = request_.direction;
  const Sectors sectors = sectors_of(addresses_, lanes, request_.size);
  Traffic& traffic = direction == Direction::load    ? block.counts.loads
                     : direction == Direction::store ? block.counts.stores
                                                     : block.counts.atomics;
  traffic.requests += 1;
  traffic.sectors += static_cast<double>(sectors.count);
  traffic.used_bytes += static_cast<double>(sectors.used_bytes);
  const std::size_t writes = direction == Direction::load ? 0 : 1;
  for (std::size_t i = 0; i < sectors.count && block.stream_room[writes] > 0; ++i, --block.stream_room[writes]) {
    block.stream.push_back(sectors.numbers[i] * 2 + writes);
  }
  ++context_.global_requests;
  if (direction == Direction::load) return;
  if (direction == Direction::atomic) block.counts.atomic_lanes += std::popcount(lanes);
  context_.warp.last_store = &instruction_;
  context_.warp.last_store_lanes = lanes;
  if (block.memory.held_bytes() > max_written_bytes) {
    fail(first_lane(lanes), fmt::format("after its block has written {} bytes", max_written_bytes),
         "use a smaller problem");
  }
}

void Access::read(unsigned lane, std::byte* out) const {
  if (on_chip_[lane] == nullptr)
    return context_.block.memory.read(*buffers_[lane], addresses_[lane], {out, request_.size});
  std::memcpy(out, on_chip_[lane], request_.size);
}

void Access::write(unsigned lane, const std::byte* bytes) const {
  if (on_chip_[lane] == nullptr)
    return context_.block.memory.write(*buffers_[lane], addresses_[lane], {bytes, request_.size});
  std::memcpy(on_chip_[lane], bytes, request_.size);
}

}  // namespace portent::ptx
