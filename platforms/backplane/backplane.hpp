#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <systemc>
#include <vector>

#include "heddle/card/card.hpp"
#include "heddle/pcie/root_complex.hpp"

namespace heddle {

class Switch;

/// A host's PCI Express side: the root complex, and in its slot one card, or a switch with several.
/// Its modules belong to the module that is being built.
class Backplane {
 public:
  /// The host binds `ecam`, `window` and `memory`.
  RootComplex root_complex;
  /// Shared by all cards.
  sc_core::sc_signal<bool> interrupt{"interrupt"};
  std::deque<Card> cards;

  /// It has a card for each of `contexts`. The first also holds the switch's parameters.
  Backplane(const std::vector<Context*>& contexts, const CardOptions& options,
            std::uint64_t msi_address);
  ~Backplane();

  /// The highest bus number that its bridges need.
  std::uint8_t last_bus() const;

 private:
  sc_core::sc_signal<bool> intx_{"intx"};
  std::unique_ptr<Switch> switch_;
};

}  // namespace heddle
