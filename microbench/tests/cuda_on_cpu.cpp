#include "microbench/tests/cuda_on_cpu.hpp"

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <stdexcept>

namespace {

struct Fiber {
  ucontext_t context;
  bool has_ended;
  double offered;
  std::array<char, 32 << 10> stack;
};

std::array<Fiber, 1024> fibers;
ucontext_t scheduler;
const std::function<void()>* running_kernel = nullptr;
bool is_in_fiber = false;

unsigned linear_thread() { return threadIdx.y * blockDim.x + threadIdx.x; }
void select_thread(unsigned thread) { threadIdx = {thread % blockDim.x, thread / blockDim.x, 0}; }

void fiber_body() {
  (*running_kernel)();
  fibers[linear_thread()].has_ended = true;
}

void start_fiber(Fiber& fiber) {
  getcontext(&fiber.context);
  fiber.context.uc_stack = {fiber.stack.data(), 0, fiber.stack.size()};
  fiber.context.uc_link = &scheduler;
  fiber.has_ended = false;
  makecontext(&fiber.context, fiber_body, 0);
}

/// Runs a thread up to its next barrier, and returns whether it has more to do.
bool resume_thread(unsigned thread, bool is_first_time) {
  Fiber& fiber = fibers.at(thread);
  if (is_first_time) start_fiber(fiber);
  if (fiber.has_ended) return false;
  select_thread(thread);
  is_in_fiber = true;
  swapcontext(&scheduler, &fiber.context);
  is_in_fiber = false;
  return !fiber.has_ended;
}

void run_block(unsigned threads) {
  bool any_waits = resume_thread(0, true);
  for (unsigned thread = 1; thread < threads; ++thread) {
    if (any_waits) {
      resume_thread(thread, true);
    } else {
      // The first thread met no barrier, so none will, and plain calls are far quicker.
      select_thread(thread);
      (*running_kernel)();
    }
  }
  while (any_waits) {
    any_waits = false;
    for (unsigned thread = 0; thread < threads; ++thread) any_waits = resume_thread(thread, false) || any_waits;
  }
}

}  // namespace

void run_grid(portent::microbench::Shape grid, portent::microbench::Shape block, const std::function<void()>& kernel) {
  running_kernel = &kernel;
  gridDim = {static_cast<unsigned>(grid.x), static_cast<unsigned>(grid.y), 1};
  blockDim = {static_cast<unsigned>(block.x), static_cast<unsigned>(block.y), 1};
  for (unsigned index = 0; index < gridDim.x * gridDim.y; ++index) {
    blockIdx = {index % gridDim.x, index / gridDim.x, 0};
    run_block(blockDim.x * blockDim.y);
  }
}

void __syncthreads() {
  if (!is_in_fiber) throw std::logic_error("a thread met a barrier that the first of its block did not");
  swapcontext(&fibers[linear_thread()].context, &scheduler);
}

double value_of_lane(double value, unsigned source) {
  fibers[linear_thread()].offered = value;
  __syncthreads();
  const double received = fibers[linear_thread() / 32 * 32 + source].offered;
  __syncthreads();
  return received;
}
