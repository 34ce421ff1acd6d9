#include "sw/compiler/reconvergence/hooks.hpp"

#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>

#include <utility>

#include "sw/compiler/reconvergence/branch_shaping.hpp"
#include "sw/compiler/reconvergence/graph/passes.hpp"
#include "sw/compiler/reconvergence/machine_passes.hpp"
#include "sw/compiler/reconvergence/marks.hpp"
#include "sw/compiler/reconvergence/uniformity.hpp"

namespace heddle::compiler {

using namespace reconvergence;

namespace {

auto definitions_in(llvm::Module& module) {
  return llvm::make_filter_range(module,
                                 [](const llvm::Function& each) { return !each.isDeclaration(); });
}

}  // namespace

Reconvergence::Reconvergence(Settings settings, std::string* explanation)
    : settings_(std::move(settings)), explanation_(explanation) {}

bool Reconvergence::uses(std::string_view idea) const {
  return settings_.reconvergence == "heddle" && settings_.without != idea;
}

void Reconvergence::mark_source(llvm::Module& module) const {
  if (settings_.reconvergence != "ics-first") return;
  for (llvm::Function& function : definitions_in(module)) mark_constructs(function);
}

void Reconvergence::steer_optimiser(llvm::PassInstrumentationCallbacks& callbacks) const {
  if (!uses("kept-joins")) return;
  callbacks.registerShouldRunOptionalPassCallback([](llvm::StringRef pass, const llvm::Any& unit) {
    return pass != "SimpleLoopUnswitchPass" ||
           !unswitching_repeats_work(*llvm::any_cast<const llvm::Loop*>(unit));
  });
}

void Reconvergence::before_codegen(llvm::Module& module) const {
  if (!settings_.fsel) {
    for (llvm::Function& function : definitions_in(module)) branch_on_float_selects(function);
  }
  if (settings_.reconvergence != "heddle" && !explanation_) return;

  mark_uniform_control(module);
  if (uses("gathering")) mark_repeated_calls(module);
  for (llvm::Function& function : definitions_in(module)) {
    if (uses("calls")) mark_divergent_calls(function);
    if (uses("kept-joins")) mark_joins(function);
  }
}

void Reconvergence::add_machine_passes(llvm::TargetPassConfig& passes) const {
  const int levels = static_cast<int>(settings_.priority_levels);
  const int filter = static_cast<int>(settings_.starlight_filter);
  const std::string& pass = settings_.reconvergence;
  const Ideas ideas{.uniformity = uses("uniformity"),
                    .loop_exits = uses("loop-exits"),
                    .loop_order = uses("loop-order"),
                    .weights = uses("weights"),
                    .shared_levels = uses("shared-levels"),
                    .calls = uses("calls"),
                    .gathering = uses("gathering"),
                    .refilling = uses("refilling"),
                    .chance = uses("chance")};
  const auto exits_to_split = [=](const Graph& graph) {
    return pass == "heddle" ? find_exits_to_split(graph, levels, ideas) : std::vector<Exit>();
  };
  const auto place = [=](const Graph& graph) {
    if (pass == "heddle") return place_heddle(graph, levels, ideas);
    if (pass == "starlight") return place_starlight(graph, levels, filter);
    if (pass == "ipdom") return place_ipdom(graph, levels);
    if (pass == "minpc") return place_minpc(graph, levels);
    return Placement(graph.size());
  };
  passes.insertPass(&llvm::MachineBlockPlacementID,
                    make_priority_pass({exits_to_split, place}, levels, explanation_));
  passes.insertPass(&llvm::StackMapLivenessID, make_join_table_pass());
}

}  // namespace heddle::compiler
