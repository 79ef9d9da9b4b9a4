#include "microbench/tests/cpu_kernels.hpp"

#include <map>
#include <stdexcept>
#include <tuple>
#include <type_traits>

#include "microbench/tests/cuda_on_cpu.hpp"
// After the above, which it needs.
#include <all_kernels.cuh>

namespace portent::microbench {
namespace {

template <class Parameter>
Parameter parameter_from(const Argument& argument, std::vector<Bytes>& buffers) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return reinterpret_cast<Parameter>(buffers.at(std::get<BufferIndex>(argument).index).data());
  } else {
    return std::get<Parameter>(argument);
  }
}

template <class... Parameters>
void call_kernel(void (*kernel)(Parameters...), const Launch& launch, std::vector<Bytes>& buffers) {
  if (launch.arguments.size() != sizeof...(Parameters)) throw std::logic_error("wrong number of arguments");
  auto argument = launch.arguments.begin();
  const std::tuple<Parameters...> parameters{parameter_from<Parameters>(*argument++, buffers)...};
  run_grid(launch.grid, launch.block, [&] { std::apply(kernel, parameters); });
}

template <auto Kernel>
void launch_kernel(const Launch& launch, std::vector<Bytes>& buffers) {
  call_kernel(Kernel, launch, buffers);
}

}  // namespace

void execute_on_cpu(const Launch& launch, std::vector<Bytes>& buffers) {
#define PORTENT_ENTRY(kernel) {#kernel, launch_kernel<kernel>},
  static const std::map<std::string, void (*)(const Launch&, std::vector<Bytes>&)> kernels{
      PORTENT_KERNELS(PORTENT_ENTRY)};
#undef PORTENT_ENTRY
  kernels.at(launch.kernel)(launch, buffers);
}

}  // namespace portent::microbench
