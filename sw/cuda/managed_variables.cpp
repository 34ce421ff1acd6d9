#include "sw/cuda/managed_variables.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "sw/compiler/client/managed_variable.hpp"
#include "sw/cuda/managed.hpp"
#include "sw/runtime/device.hpp"
#include "sw/runtime/error.hpp"

namespace heddle::cuda {
namespace {

using VariablesByName = std::map<std::string, runtime::Region>;

std::map<const void*, VariablesByName>& managed_variables() {
  static auto* const all = new std::map<const void*, VariablesByName>;
  return *all;
}

runtime::Region make_variable(const std::vector<std::uint8_t>& image, std::uint64_t base,
                              const compiler::Global& record) {
  compiler::ManagedVariable variable{};
  std::memcpy(&variable, &image[record.offset], sizeof variable);
  Allocation allocation = allocate_managed(
      Allocation::Kind::variable, std::max<std::uint64_t>(variable.bytes, 1), variable.alignment);
  if (variable.initial != 0) {
    std::memcpy(reinterpret_cast<void*>(allocation.pointer), &image[variable.initial - base],
                variable.bytes);
  }
  AddressSpace::instance().add(allocation);
  return allocation.on_card;
}

}  // namespace

std::shared_ptr<const runtime::Module> place_managed_variables(
    const void* code, runtime::Device& device,
    const std::shared_ptr<const runtime::Module>& module) {
  const std::uint64_t base = module->placement().base;
  VariablesByName& variables = managed_variables()[code];
  std::vector<std::uint8_t> image;
  for (const compiler::Global& record : module->contents().globals()) {
    if (!record.name.starts_with(compiler::managed_variable_prefix)) continue;
    const std::string name = record.name.substr(compiler::managed_variable_prefix.size());
    if (!variables.contains(name)) {
      if (image.empty()) image = module->contents().image_at(base);
      variables.emplace(name, make_variable(image, base, record));
    }
    const std::uint64_t address = variables.at(name).address;
    runtime::check(heddle_write(device.driver(), base + record.offset, &address, sizeof address),
                   "place a managed variable");
  }
  using Owner = std::pair<std::shared_ptr<const runtime::Module>, VariablesByName>;
  return {std::make_shared<Owner>(module, variables), module.get()};
}

void* find_managed_variable(const void* code, const std::string& symbol) {
  const VariablesByName& variables = managed_variables()[code];
  const auto found = variables.find(symbol);
  return found == variables.end() ? nullptr : reinterpret_cast<void*>(found->second.address);
}

void forget_managed_variables(const void* code) {
  for (const auto& [name, region] : managed_variables()[code]) {
    AddressSpace::instance().remove(region.address);
  }
  managed_variables().erase(code);
}

}  // namespace heddle::cuda
