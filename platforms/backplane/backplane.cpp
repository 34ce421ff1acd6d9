#include "platforms/backplane/backplane.hpp"

#include <string>

#include "models/pcie/switch.hpp"

namespace heddle {
namespace {

/// Either end may be a switch's.
template <class Above, class Below>
void plug(Above& above, Below& below, sc_core::sc_signal<bool>& intx) {
  above.config.bind(below.config);
  above.bars.bind(below.bars);
  below.dma.bind(above.dma);
  below.interrupt.bind(intx);
}

}  // namespace

Backplane::Backplane(const std::vector<Context*>& contexts, const CardOptions& options,
                     std::uint64_t msi_address)
    : root_complex("root_complex", msi_address,
                   contexts.size() == 1 ? RootComplex::Slot::card : RootComplex::Slot::bridge) {
  root_complex.interrupt.bind(interrupt);
  root_complex.intx.bind(intx_);

  // Also with no switch, so that runs with one card and with several have the same keys.
  const SwitchShape shape{contexts.front()->config};
  std::vector<SwitchCounters> counters;
  counters.reserve(contexts.size());
  for (Context* const context : contexts) {
    counters.push_back({context->counters, context->listeners()});
  }

  if (contexts.size() == 1) {
    plug(root_complex, cards.emplace_back("card", *contexts.front(), options), intx_);
    return;
  }
  switch_ = std::make_unique<Switch>("switch", shape, counters);
  plug(root_complex, *switch_, intx_);
  for (unsigned number = 0; number < contexts.size(); ++number) {
    const std::string name = "card" + std::to_string(number);
    Switch::Port& port = switch_->port(number);
    plug(port, cards.emplace_back(name.c_str(), *contexts[number], options), port.intx);
  }
}

Backplane::~Backplane() = default;

std::uint8_t Backplane::last_bus() const {
  constexpr unsigned upstream_link_and_inside = 2;
  return switch_ ? upstream_link_and_inside + cards.size() : 0;
}

}  // namespace heddle
