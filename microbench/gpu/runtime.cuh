#pragma once

// All that differs between CUDA and HIP in host code. GPU_API(Malloc) is cudaMalloc or hipMalloc.

#include <string>

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#define GPU_API(name) hip##name
#define GPU_ATTRIBUTE(cuda_name, hip_name) hipDeviceAttribute##hip_name
#else
#include <cuda_runtime.h>
#define GPU_API(name) cuda##name
#define GPU_ATTRIBUTE(cuda_name, hip_name) cudaDevAttr##cuda_name
#endif

namespace portent::microbench {

#if defined(__HIP__)
using Properties = hipDeviceProp_t;
constexpr const char* toolkit_name = "HIP";
constexpr int toolkit_version = HIP_VERSION;

inline std::string version_text(int version) {
  return std::to_string(version / 10000000) + "." + std::to_string(version / 100000 % 100);
}

/// Without the features that follow, as in "gfx90a:sramecc+:xnack-".
inline std::string architecture_of(const Properties& properties) {
  const std::string name = properties.gcnArchName;
  return name.substr(0, name.find(':'));
}

/// On RDNA, HIP's multiprocessor is a workgroup processor: two compute units.
inline int sms_per_multiprocessor(const Properties& properties) { return properties.major >= 10 ? 2 : 1; }
#else
using Properties = cudaDeviceProp;
constexpr const char* toolkit_name = "CUDA";
constexpr int toolkit_version = CUDART_VERSION;

inline std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version / 10 % 100);
}

inline std::string architecture_of(const Properties& properties) {
  return "sm_" + std::to_string(10 * properties.major + properties.minor);
}

inline int sms_per_multiprocessor(const Properties&) { return 1; }
#endif

}  // namespace portent::microbench
