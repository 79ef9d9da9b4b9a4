#ifdef __CUDA_ARCH__
#include "scalar.hpp"

extern "C" __attribute__((global)) void scalar_cases(unsigned* out) {
  unsigned thread;
  asm("mov.u32 %0, %%tid.x;" : "=r"(thread));
  out[thread] = scalar::of_thread(thread);
}
#endif
