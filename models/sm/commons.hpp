#pragma once

#include "heddle/support/setup.hpp"
#include "models/sm/access_shapes.hpp"
#include "models/sm/coalescer.hpp"
#include "models/sm/l1_banks.hpp"
#include "models/sm/tensor_unit.hpp"
#include "models/sm/units.hpp"
#include "models/support/memory_sketch.hpp"
#include "models/support/shared_banks.hpp"
#include "models/support/sm_shape.hpp"

namespace heddle {

/// What a card's SMs have in common: tables that are the same for all, and room for work that is
/// over before another SM runs. One copy stays in the host's cache, where one for each would not.
struct SmCommons {
  SmCommons(const Setup& setup, MemorySketch& sketch)
      : memory_sketch(sketch),
        shape{setup.config},
        units(setup, shape.schedulers),
        tensor(setup.config),
        shared_banks(setup.config),
        l1_banks(setup.config, shared_banks) {}
  SmCommons(const SmCommons&) = delete;
  SmCommons& operator=(const SmCommons&) = delete;

  MemorySketch& memory_sketch;
  const SmShape shape;
  const Units units;
  const TensorUnit tensor;
  const SharedBanks shared_banks;
  const L1Banks l1_banks;
  Coalescer coalescer{shape.line_bytes};
  AccessShapes shapes{coalescer, l1_banks, shape.line_bytes};
};

}  // namespace heddle
