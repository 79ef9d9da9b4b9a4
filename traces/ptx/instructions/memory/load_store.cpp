#include <algorithm>
#include <atomic>
#include <cstring>

#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/instructions/memory/access.hpp"
#include "traces/ptx/instructions/memory/phase_barrier.hpp"

namespace portent::ptx {
namespace {

/// With room to copy a whole register to or from the last element.
using LaneBytes = std::array<std::byte, max_access_bytes + sizeof(std::uint64_t)>;

template <class Element>
std::uint64_t element_at(const std::byte* place) {
  Element value = 0;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class Element>
PORTENT_VECTORISED void gather(Lanes& result, Mask lanes, const Access& access, std::size_t offset, bool is_dense,
                               Width width) {
  const Places& places = access.places();
  const std::byte* const first = places[0] + offset;
  if (access.is_uniform()) {
    const std::uint64_t value = width.extend(element_at<Element>(first));
    set_lanes(result, lanes, [&](unsigned /*lane*/) { return value; });
  } else if (is_dense) {
    set_lanes(result, lanes,
              [&](std::size_t lane) { return width.extend(element_at<Element>(first + lane * sizeof(Element))); });
  } else {
    set_lanes(result, lanes, [&](unsigned lane) { return width.extend(element_at<Element>(places[lane] + offset)); });
  }
}

template <class Element>
PORTENT_VECTORISED void store_densely(std::byte* first, const Lanes& values) {
  std::array<Element, warp_lanes> elements;
  for (unsigned lane = 0; lane < warp_lanes; ++lane) elements[lane] = static_cast<Element>(values[lane]);
  std::memcpy(first, elements.data(), sizeof elements);
}

/// The mode is the number of elements, here and for stores.
template <class Element>
void run_load(const Instruction& instruction, Context& context) {
  const Access access(instruction, context, Direction::load, instruction.mode * sizeof(Element));
  const Width width(instruction.type);
  const std::size_t count = instruction.mode;
  if (access.is_direct() && instruction.flow != Flow::poll) {
    for (std::size_t i = 0; i < count; ++i)
      gather<Element>(context[instruction.out[i]], context.active, access, i * sizeof(Element),
                      count == 1 && access.is_dense(), width);
  } else if (count == 1 && access.read_made_up(context[instruction.out[0]])) {
    for (std::uint64_t& value : context[instruction.out[0]]) value = width.extend(value);
  } else {
    LaneBytes bytes{};
    each_lane(context.active, [&](unsigned lane) {
      if (!access.is_uniform() || lane == first_lane(context.active)) access.read(lane, bytes.data());
      for (std::size_t i = 0; i < count; ++i)
        context[instruction.out[i]][lane] = width.extend(element_at<Element>(&bytes[i * sizeof(Element)]));
    });
  }
  if (instruction.flow != Flow::poll) return;
  std::atomic_thread_fence(std::memory_order_acquire);
  access.note_poll();
}

template <class Element>
void run_store(const Instruction& instruction, Context& context) {
  const Access access(instruction, context, Direction::store, instruction.mode * sizeof(Element));
  std::atomic_thread_fence(std::memory_order_release);
  if (instruction.mode == 1 && access.is_direct()) {
    const Lanes& values = context[instruction.in[1]];
    if (access.is_dense()) return store_densely<Element>(access.places()[0], values);
    return each_lane(context.active,
                     [&](unsigned lane) { std::memcpy(access.places()[lane], &values[lane], sizeof(Element)); });
  }
  LaneBytes bytes{};
  each_lane(context.active, [&](unsigned lane) {
    for (std::size_t i = 0; i < instruction.mode; ++i)
      std::memcpy(&bytes[i * sizeof(Element)], &context[instruction.in[1 + i]][lane], sizeof(Element));
    access.write(lane, bytes.data());
  });
}

/// st.async [to], values, [barrier]
template <class Element>
void run_announced_store(const Instruction& instruction, Context& context) {
  run_store<Element>(instruction, context);
  each_lane(context.active, [&](unsigned lane) {
    complete_bytes(instruction, context, context[instruction.in.back()][lane] + instruction.offsets[1],
                   instruction.mode * sizeof(Element));
  });
}

template <class Element>
Binding bind_elements(const Instruction& instruction) {
  if (instruction.name != "st") return {run_load<Element>, instruction.mode, 1};
  return {instruction.has("mbarrier::complete_tx::bytes") ? run_announced_store<Element> : run_store<Element>, 0,
          1 + std::size_t{instruction.mode}};
}

}  // namespace

std::size_t element_count(const Instruction& instruction) {
  const std::size_t vector = std::size_t{1} << modifier_index(instruction, {"v1", "v2", "v4", "v8"}).value_or(0);
  return instruction.type.bits > 64 ? 2 * vector : vector;
}

std::optional<Binding> bind_load_store(Instruction& instruction) {
  if (!instruction.is({"ld", "ldu", "st"}) || !fits_one_access(instruction)) return std::nullopt;
  instruction.mode = static_cast<std::uint32_t>(element_count(instruction));
  if (instruction.name != "st" && modifier_index(instruction, {"volatile", "acquire", "relaxed", "cv"}))
    instruction.flow = Flow::poll;
  switch (element_bytes(instruction)) {
    case 1:
      return bind_elements<std::uint8_t>(instruction);
    case 2:
      return bind_elements<std::uint16_t>(instruction);
    case 4:
      return bind_elements<std::uint32_t>(instruction);
    default:
      return bind_elements<std::uint64_t>(instruction);
  }
}

}  // namespace portent::ptx
