// The functions that the CUDA runtime gives to device code: printf, assert, malloc and free.

#include <fmt/format.h>
#include <fmt/printf.h>

#include <cstring>

#include "base/text.hpp"
#include "traces/ptx/instructions/bind.hpp"
#include "traces/ptx/instructions/memory/access.hpp"
#include "traces/ptx/run/frames.hpp"

namespace portent::ptx {
namespace {

constexpr std::size_t longest_device_text = 1 << 16;

/// One lane's call.
struct DeviceCall {
  const Instruction& instruction;
  Context& context;
  unsigned lane;

  std::uint64_t argument(std::size_t index) const {
    std::uint64_t value = 0;
    if (index >= instruction.arguments.size()) return value;
    const auto bytes = bytes_at(context.warp, context.warp.frames.back(), instruction.arguments[index], lane);
    std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
    return value;
  }
  void give(std::uint64_t value) const {
    if (instruction.results.empty()) return;
    const auto bytes = bytes_at(context.warp, context.warp.frames.back(), instruction.results.front(), lane);
    std::memcpy(bytes.data(), &value, std::min(bytes.size(), sizeof value));
  }
  std::uint64_t load(std::uint64_t address, std::size_t size) const {
    const Access access(instruction, context, {.size = size, .lanes = Mask{1} << lane, .is_counted = false},
                        context[zero_slot], address);
    std::uint64_t value = 0;
    access.read(lane, std::as_writable_bytes(std::span(&value, 1)).data());
    return value;
  }
  std::string text_at(std::uint64_t address) const {
    std::string text;
    while (address != 0 && text.size() < longest_device_text && load(address + text.size(), 1) != 0)
      text += static_cast<char>(load(address + text.size(), 1));
    return address != 0 ? text : "(null)";
  }
};

/// The values lie one after the other, each at a multiple of its size.
class PrintedValues {
 public:
  explicit PrintedValues(const DeviceCall& call) : call_(call), next_(call.argument(1)) {}

  int count() const { return count_; }

  /// `specifier` runs from the % to the conversion.
  std::string print(std::string specifier) {
    for (std::size_t star = specifier.find('*'); star != std::string::npos; star = specifier.find('*'))
      specifier.replace(star, 1, std::to_string(static_cast<std::int16_t>(take(4))));
    const char conversion = specifier.back();
    const bool is_long = specifier.find_first_of("ljzt") != std::string::npos;
    try {
      if (conversion == '%') return "%";
      if (conversion == 's') return fmt::sprintf(specifier, call_.text_at(take(8)));
      if (conversion == 'p') return fmt::format("{:#x}", take(8));
      if (std::string_view("aAeEfFgG").find(conversion) != std::string_view::npos)
        return fmt::sprintf(specifier, number_in<double>(take(8)));
      return is_long ? fmt::sprintf(specifier, static_cast<long long>(take(8)))
                     : fmt::sprintf(specifier, static_cast<int>(take(4)));
    } catch (const fmt::format_error&) {
      return specifier;
    }
  }

 private:
  std::uint64_t take(std::size_t size) {
    ++count_;
    next_ = align_up(next_, size) + size;
    return call_.load(next_ - size, size);
  }

  const DeviceCall& call_;
  std::uint64_t next_;
  int count_ = 0;
};

void print_formatted(const DeviceCall& call) {
  if (call.context.launch.host == nullptr) return call.give(0);
  const std::string format = call.text_at(call.argument(0));
  PrintedValues values(call);
  std::string text;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t end =
        format[at] == '%' ? format.find_first_not_of("-+ #0123456789.*hljztL", at + 1) : std::string::npos;
    text += end == std::string::npos ? format.substr(at, 1) : values.print(format.substr(at, end + 1 - at));
    if (end != std::string::npos) at = end;
  }
  call.context.launch.host->print(text);
  call.give(values.count());
}

void fail_assertion(const DeviceCall& call) {
  const std::string what =
      call.context.launch.host == nullptr
          ? ""
          : fmt::format(", {}, of {}:{}", quote(call.text_at(call.argument(0))),
                        printable(call.text_at(call.argument(1))), call.argument(2) & low_bits(32));
  fault(call.context, call.instruction, call.lane, "fails an assertion" + what,
        "check the arguments and the launch shape against what the kernel expects");
}

void allocate_on_heap(const DeviceCall& call) { call.give(call.context.launch.host->allocate(call.argument(0))); }
void release_to_heap(const DeviceCall& call) { call.context.launch.host->release(call.argument(0)); }

template <void (*Call)(const DeviceCall&)>
void run_in_each_lane(const Instruction& instruction, Context& context) {
  each_lane(context.active, [&](unsigned lane) { Call({instruction, context, lane}); });
}

}  // namespace

/// The mode of a call says whether there is a heap.
std::optional<Binding> bind_library(Instruction& instruction) {
  if (instruction.name != "call") return std::nullopt;
  if (instruction.opcode == "vprintf") return Binding{run_in_each_lane<print_formatted>};
  if (instruction.opcode == "__assertfail") return Binding{run_in_each_lane<fail_assertion>};
  if (instruction.mode == 0) return std::nullopt;
  if (instruction.opcode == "malloc") return Binding{run_in_each_lane<allocate_on_heap>};
  return instruction.opcode == "free" ? std::optional(Binding{run_in_each_lane<release_to_heap>}) : std::nullopt;
}

}  // namespace portent::ptx
