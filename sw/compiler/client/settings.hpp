#pragma once

#include <stdexcept>
#include <string>

namespace heddle::compiler {

/// What the calling convention cannot do without.
inline constexpr unsigned fewest_registers = 12;

/// The `compiler.*` keys of a card's configuration.
struct Settings {
  std::string reconvergence;
  std::string without;
  unsigned starlight_filter;
  bool fsel;
  unsigned priority_levels;
  unsigned max_registers;
  unsigned register_target;
  unsigned register_file;
  unsigned recursion_stack;
  bool debug;
};

/// Stored files may leave out an idea that has since been deleted, which is to leave out nothing.
template <class Config>
std::string declare_idea_left_out(Config& config) {
  const std::string key = "compiler.without";
  try {
    config.choice(key, {"if-conversion"}, "A deleted idea");
    config.set(key, "nothing");
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it names another
  }
  return config.choice(key,
                       {"nothing", "uniformity", "loop-exits", "loop-order", "weights",
                        "shared-levels", "calls", "kept-joins", "gathering", "refilling", "chance"},
                       "An idea of the heddle pass to leave out, to measure what it earns");
}

/// Declares and reads the keys. `Config` is heddle::Config, which the runtimes do not link: they
/// only hand the keys on as text. The other two are the card's priority levels and an SM's
/// registers.
template <class Config>
Settings declare_settings(Config& config, unsigned hardware_levels = 8,
                          unsigned hardware_registers = 65536) {
  return {
      .reconvergence = config.choice("compiler.reconvergence",
                                     {"heddle", "none", "ipdom", "ics-first", "minpc", "starlight"},
                                     "The pass that places priority instructions"),
      .without = declare_idea_left_out(config),
      .starlight_filter =
          config.integer("compiler.starlight_filter", 3, {0, 1000}, "instructions",
                         "The starlight pass skips a join with fewer; 0 turns that filter off"),
      .fsel = config.flag("compiler.fsel", true, "Select between floats without a branch"),
      .priority_levels = config.integer("compiler.priority_levels", hardware_levels, {1, 255},
                                        "levels", "The largest amount in a priority instruction"),
      .max_registers = config.integer("compiler.max_registers", 255, {fewest_registers, 255},
                                      "registers", "The most registers that a thread may use"),
      .register_target =
          config.integer("compiler.register_target", 64, {1, 255}, "registers",
                         "Registers that a thread may use just to start its loads early"),
      .register_file =
          config.integer("compiler.register_file", hardware_registers, {32, 1U << 22}, "registers",
                         "The registers of an SM, into which launch bounds must fit"),
      .recursion_stack =
          config.integer("compiler.recursion_stack", 4096, {0, 1 << 19}, "bytes",
                         "Stack added for a kernel whose depth of calls has no bound"),
      .debug = config.flag("compiler.debug", false,
                           "Compile with -g and no optimisation, whatever the program asks for"),
  };
}

}  // namespace heddle::compiler
