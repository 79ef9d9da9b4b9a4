#pragma once

// What all entry points of the stand-in share. Their types are laid out as CUDA's are, so that no toolkit is needed to
// build them.

#include <cstdint>
#include <functional>

#include "emulate/gpu/gpu.hpp"

#define PORTENT_EXPORT extern "C" __attribute__((visibility("default")))

/// Starts the definition of a call that returns a Status. Programs that are built with a default stream for each thread
/// know it by one of two other names.
#define PORTENT_CALL(name, ...)                                                          \
  PORTENT_EXPORT Status name(__VA_ARGS__) noexcept;                                      \
  PORTENT_EXPORT Status name##_ptsz(__VA_ARGS__) noexcept __attribute__((alias(#name))); \
  PORTENT_EXPORT Status name##_ptds(__VA_ARGS__) noexcept __attribute__((alias(#name))); \
  Status name(__VA_ARGS__) noexcept

namespace portent::emulation {

struct Shape {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  Dim3 dim3() const { return {x, y, z}; }
};

/// Runs one call of the program, with no other at the same time. What it throws becomes the status, and this thread's
/// last error.
Status on_gpu(const std::function<void(Gpu& gpu)>& call);
Status& last_error();

/// Names the call to the user, once.
Status unsupported(const char* name);

/// cublasStatus_t.
inline int blas_status(Status status) {
  if (status == Status::success) return 0;
  return status == Status::not_supported ? 15 : status == Status::invalid_value ? 7 : 13;
}

/// Submits the work that `make` gives to the stream with this handle.
inline Status in_stream(const void* stream, const std::function<StreamWork(Gpu& gpu)>& make) {
  return on_gpu([&](Gpu& gpu) { gpu.streams.submit(gpu.streams.find(stream), make(gpu)); });
}

/// For a result that the program takes through a pointer.
template <class Result, class Value>
void give(Result* result, const Value& value) {
  require(result != nullptr);
  *result = static_cast<Result>(value);
}

template <class Result, class Value>
Status answer(Result* result, const Value& value) {
  return on_gpu([&](Gpu& /*gpu*/) { give(result, value); });
}

}  // namespace portent::emulation
