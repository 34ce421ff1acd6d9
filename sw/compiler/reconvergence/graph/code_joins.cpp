#include "sw/compiler/reconvergence/graph/code_joins.hpp"

#include <algorithm>

#include "heddle/isa/instruction.hpp"
#include "sw/compiler/reconvergence/graph/graph.hpp"

namespace heddle::reconvergence {

std::vector<heddle_join> find_joins_in_code(std::string_view code) {
  constexpr std::uint32_t width = 4;
  Graph graph{.blocks = std::vector<Block>(code.size() / width)};  // one for each word
  std::vector<std::uint32_t> words(graph.size());
  std::copy_n(code.begin(), words.size() * width, reinterpret_cast<char*>(words.data()));
  for (int index = 0; index < graph.size(); ++index) {
    const isa::Instruction instruction =
        isa::decode(std::span(words).subspan(index), index * width, isa::HostVectors::none);
    const isa::Kind kind = instruction.is_call() ? isa::Kind::compute : instruction.kind;

    Block& block = graph.blocks[index];
    const auto add_successor = [&](std::int64_t next) {
      if (next >= 0 && next < graph.size()) block.successors.push_back(static_cast<int>(next));
    };
    block.returns = kind == isa::Kind::jump_register || kind == isa::Kind::exit;
    if (kind == isa::Kind::branch || kind == isa::Kind::jump)
      add_successor(instruction.immediate / width);
    if (!block.returns && kind != isa::Kind::jump && kind != isa::Kind::ebreak)
      add_successor(index + instruction.length / width);
  }

  const std::vector<int> post_dominator = immediate_post_dominators(graph);
  std::vector<heddle_join> joins;
  for (int index = 0; index < graph.size(); ++index) {
    if (graph.blocks[index].successors.size() < 2 || post_dominator[index] == no_block) continue;
    joins.push_back({index * width, post_dominator[index] * width});
  }
  return joins;
}

}  // namespace heddle::reconvergence
