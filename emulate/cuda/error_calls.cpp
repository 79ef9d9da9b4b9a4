#include <algorithm>
#include <array>
#include <utility>

#include "emulate/cuda/entry.hpp"

namespace portent::emulation {
namespace {

struct StatusWords {
  Status status;
  const char* name;
  const char* meaning;
};

constexpr auto status_words = std::to_array<StatusWords>({
    {Status::success, "cudaSuccess", "no error"},
    {Status::invalid_value, "cudaErrorInvalidValue", "invalid argument"},
    {Status::out_of_memory, "cudaErrorMemoryAllocation", "out of memory"},
    {Status::invalid_configuration, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
    {Status::invalid_pitch, "cudaErrorInvalidPitchValue", "invalid pitch argument"},
    {Status::invalid_symbol, "cudaErrorInvalidSymbol", "invalid device symbol"},
    {Status::invalid_function, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {Status::invalid_device, "cudaErrorInvalidDevice", "invalid device ordinal"},
    {Status::no_kernel_image, "cudaErrorNoKernelImageForDevice", "no kernel image that the emulator can run"},
    {Status::invalid_handle, "cudaErrorInvalidResourceHandle", "invalid resource handle"},
    {Status::illegal_state, "cudaErrorIllegalState", "the operation cannot be done in the present state"},
    {Status::illegal_address, "cudaErrorIllegalAddress", "an illegal memory access was encountered"},
    {Status::out_of_resources, "cudaErrorLaunchOutOfResources", "too many resources requested for launch"},
    {Status::already_registered, "cudaErrorHostMemoryAlreadyRegistered", "the memory is registered already"},
    {Status::not_registered, "cudaErrorHostMemoryNotRegistered", "the memory is not registered"},
    {Status::cooperative_launch_too_large, "cudaErrorCooperativeLaunchTooLarge",
     "too many blocks in cooperative launch"},
    {Status::not_supported, "cudaErrorNotSupported", "operation not supported"},
    {Status::capture_unsupported, "cudaErrorStreamCaptureUnsupported",
     "operation not permitted when stream is capturing"},
    {Status::unknown, "cudaErrorUnknown", "unknown error"},
});

const StatusWords& words_for(Status status) {
  return *std::ranges::find(status_words.begin(), status_words.end() - 1, status, &StatusWords::status);
}

}  // namespace

PORTENT_EXPORT const char* cudaGetErrorName(Status status) { return words_for(status).name; }
PORTENT_EXPORT const char* cudaGetErrorString(Status status) { return words_for(status).meaning; }
PORTENT_CALL(cudaPeekAtLastError) { return last_error(); }
PORTENT_CALL(cudaGetLastError) {
  return last_error() == Status::illegal_address ? last_error() : std::exchange(last_error(), Status::success);
}

}  // namespace portent::emulation
