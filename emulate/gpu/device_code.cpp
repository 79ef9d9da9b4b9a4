#include "emulate/gpu/device_code.hpp"

#include <fmt/format.h>

#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "emulate/gpu/fat_binary.hpp"
#include "emulate/gpu/status.hpp"
#include "traces/import/kernels/kernel_list.hpp"

namespace portent::emulation {
namespace {

/// Far from all that a process has.
constexpr std::uint64_t parameter_address = std::uint64_t{1} << 40;

[[noreturn]] void refuse_machine_code(const std::string& name) {
  throw Error(fmt::format("the program has no PTX for {}, only machine code", quote(clean_kernel_name(name))),
              "build it with -arch=sm_80, or add -gencode arch=compute_80,code=compute_80 (with clang, "
              "--cuda-include-ptx=all)");
}

}  // namespace

DeviceCode::DeviceCode(DeviceMemory& memory, int capability) : memory_(memory), capability_(capability) {
  memory.place_parameters(parameter_address, parameters_);
}

DeviceCode::Unit& DeviceCode::add_unit(std::vector<const void*> fat_binaries) {
  return units_.emplace_back(Unit{std::move(fat_binaries)});
}

void DeviceCode::add_symbol(Unit& unit, const void* key, std::string name) { symbols_[key] = {&unit, std::move(name)}; }

void DeviceCode::load(Unit& unit) {
  std::vector<const ptx::Module*> modules;
  for (const void* start : unit.fat_binaries) {
    if (std::optional<std::string> text = ptx_in(fat_binary_at(start), capability_))
      modules.push_back(&unit.modules.emplace_back(ptx::parse_module("the program's PTX", std::move(*text))));
  }
  const auto place = [this](ptx::Buffer buffer) {
    return address_of(memory_.allocate(std::move(buffer), Residence::internal));
  };
  const auto fill = [this](std::uint64_t address, const std::string& bytes) {
    std::memcpy(memory_.find(address, bytes.size())->memory, bytes.data(), bytes.size());
  };
  unit.image = std::make_unique<ptx::Image>(modules, ptx::VariableStore{place, fill, parameter_address, true});
}

DeviceCode::Symbol& DeviceCode::loaded_symbol(const void* key, bool is_kernel) {
  const auto symbol = symbols_.find(key);
  require(symbol != symbols_.end(), is_kernel ? Status::invalid_function : Status::invalid_symbol);
  if (!symbol->second.unit->image) load(*symbol->second.unit);
  return symbol->second;
}

const ptx::LinkedKernel& DeviceCode::kernel(const void* key) {
  Symbol& symbol = loaded_symbol(key, true);
  if (symbol.kernel) return *symbol.kernel;
  for (const ptx::Module& module : symbol.unit->modules) {
    for (const ptx::Function& function : module.functions) {
      if (function.name != symbol.name || function.scopes.empty()) continue;
      symbol.kernel = std::make_unique<ptx::LinkedKernel>(
          function, ptx::link_program(*symbol.unit->image, {&module, &function}), ptx::ask_assembler(module, function));
      return *symbol.kernel;
    }
  }
  refuse_machine_code(symbol.name);
}

const ptx::Buffer& DeviceCode::variable(const void* key) {
  const Symbol& symbol = loaded_symbol(key, false);
  for (const ptx::Module& module : symbol.unit->modules) {
    const auto variable = module.variables.find(symbol.name);
    if (variable != module.variables.end())
      return *memory_.find(symbol.unit->image->address_of(module, variable->second), 0);
  }
  if (symbol.unit->modules.empty()) refuse_machine_code(symbol.name);
  throw Refusal{Status::invalid_symbol};
}

}  // namespace portent::emulation
