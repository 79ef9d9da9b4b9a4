#include "emulate/gpu/fat_binary.hpp"

#include <lz4.h>
#include <zstd.h>

#include <cstdint>
#include <cstring>

#include "base/error.hpp"
#include "traces/ptx/limits.hpp"

namespace portent::emulation {
namespace {

// NVIDIA does not document the layout. It is that of the files which nvcc 12 and 13 write.
struct ContainerHead {
  std::uint32_t mark;
  std::uint16_t version;
  std::uint16_t head_bytes;
  std::uint64_t bytes;
};
constexpr std::uint32_t container_mark = 0xba55ed50;

struct EntryHead {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t head_bytes;
  std::uint64_t padded_bytes;
  std::uint32_t packed_bytes;
  std::uint32_t options;
  std::uint32_t language_version;
  std::int32_t architecture;
  std::uint64_t name;
  std::uint64_t flags;
  std::uint64_t unused;
  std::uint64_t unpacked_bytes;
};
constexpr std::uint16_t ptx_entry = 1;
constexpr std::uint64_t packed_by_lz4 = 0x2000;
constexpr std::uint64_t packed_by_zstd = 0x8000;

[[noreturn]] void refuse_container() {
  throw Error("the program's device code is damaged, or packed in an unknown way",
              "build it again, with nvcc --no-compress");
}

template <class Head>
Head head_of(std::string_view bytes) {
  Head head{};
  if (bytes.size() < sizeof head) refuse_container();
  bytes.copy(reinterpret_cast<char*>(&head), sizeof head);
  if (head.head_bytes < sizeof head || head.head_bytes > bytes.size()) refuse_container();
  return head;
}

std::string unpacked(const EntryHead& head, std::string_view body) {
  if ((head.flags & (packed_by_lz4 | packed_by_zstd)) == 0) return std::string(body);
  if (head.packed_bytes > body.size() || head.unpacked_bytes > ptx::max_text_bytes) refuse_container();
  body = body.substr(0, head.packed_bytes);
  std::string text(head.unpacked_bytes, '\0');
  const std::size_t size =
      (head.flags & packed_by_zstd) != 0
          ? ZSTD_decompress(text.data(), text.size(), body.data(), body.size())
          : LZ4_decompress_safe(body.data(), text.data(), static_cast<int>(body.size()), static_cast<int>(text.size()));
  if (size > text.size()) refuse_container();  // Both report a failure as a negative number.
  text.resize(size);
  return text;
}

}  // namespace

std::string_view fat_binary_at(const void* start) {
  ContainerHead head{};
  std::memcpy(&head, start, sizeof head);
  return {static_cast<const char*>(start), head.mark == container_mark ? head.head_bytes + head.bytes : 0};
}

std::optional<std::string> ptx_in(std::string_view fat_binary, int capability) {
  const auto fitness = [&](const EntryHead& head) {
    return head.architecture <= capability ? std::int64_t{head.architecture} : -std::int64_t{head.architecture};
  };
  std::optional<std::pair<EntryHead, std::string_view>> best;
  for (std::string_view rest = fat_binary.substr(head_of<ContainerHead>(fat_binary).head_bytes); !rest.empty();) {
    const auto head = head_of<EntryHead>(rest);
    if (head.padded_bytes > rest.size() - head.head_bytes) refuse_container();
    if (head.kind == ptx_entry && (!best || fitness(head) > fitness(best->first)))
      best = {head, rest.substr(head.head_bytes, head.padded_bytes)};
    rest.remove_prefix(head.head_bytes + head.padded_bytes);
  }
  return best ? std::optional(unpacked(best->first, best->second)) : std::nullopt;
}

}  // namespace portent::emulation
