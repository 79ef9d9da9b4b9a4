#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <variant>
#include <vector>

namespace portent::microbench {

using Bytes = std::vector<unsigned char>;

template <class T>
Bytes to_bytes(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const unsigned char*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

template <class T>
T element_at(const Bytes& bytes, std::size_t index) {
  T value;
  std::memcpy(&value, bytes.data() + index * sizeof(T), sizeof(T));
  return value;
}

struct Shape {
  int x = 1;
  int y = 1;
  int z = 1;
};

/// A pointer argument: the start of the buffer with this index.
struct BufferIndex {
  std::size_t index = 0;
};

using Argument = std::variant<BufferIndex, std::int32_t, float, double>;

struct Launch {
  std::string kernel;  ///< Its extern "C" name.
  Shape grid;
  Shape block;
  std::vector<Argument> arguments;
};

constexpr int blocks_for(int items, int per_block) { return (items + per_block - 1) / per_block; }

}  // namespace portent::microbench
