#include "emulate/cuda/entry.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <mutex>

#include "base/error.hpp"
#include "base/io/messages.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "devices/catalog.hpp"

namespace portent::emulation {
namespace {

std::string setting(const char* variable) {
  const char* const value = std::getenv(variable);
  if (value == nullptr)
    throw Error("this library stands in for CUDA only under portent emulate", "run the program through that");
  return value;
}

/// It is never destroyed, since programs call CUDA from their own destructors.
Gpu& the_gpu() {
  static Gpu* const gpu = [] {
    std::vector<std::string> catalogs;
    const std::string paths = setting(catalogs_variable);
    for (const std::string_view path : split(paths, '\n')) {
      if (!path.empty()) catalogs.emplace_back(path);
    }
    return new Gpu(find_device(load_catalog(catalogs), setting(device_variable)), setting(journal_variable),
                   parse_number(setting(budget_variable)).value_or(0));
  }();
  return *gpu;
}

Status status_of(Gpu& gpu, const std::function<void(Gpu& gpu)>& call) {
  try {
    if (gpu.fault != Status::success) return gpu.fault;
    call(gpu);
    return Status::success;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const std::bad_alloc&) {
    return Status::out_of_memory;
  } catch (const std::exception& error) {
    gpu.journal.fail_once(error.what());
    return Status::no_kernel_image;
  }
}

}  // namespace

Status& last_error() {
  thread_local Status status = Status::success;
  return status;
}

Status on_gpu(const std::function<void(Gpu& gpu)>& call) {
  static auto* const mutex = new std::recursive_mutex;
  const std::scoped_lock lock(*mutex);
  Status status = Status::unknown;
  try {
    Gpu& gpu = the_gpu();
    gpu.streams.begin_call();
    status = status_of(gpu, call);
    gpu.journal.flush();
    gpu.streams.end_call();
  } catch (const std::exception& error) {
    print_error(error.what());
    std::_Exit(EXIT_FAILURE);
  }
  if (status != Status::success) last_error() = status;
  return status;
}

Status unsupported(const char* name) {
  return on_gpu([&](Gpu& gpu) {
    gpu.journal.warn_once(fmt::format("{} is not emulated, and returned \"not supported\"", name));
    throw Refusal{Status::not_supported};
  });
}

}  // namespace portent::emulation
