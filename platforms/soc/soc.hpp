#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <systemc>
#include <vector>

#include "models/cpu/core.hpp"
#include "models/support/elf_image.hpp"
#include "models/support/local_bus.hpp"
#include "platforms/backplane/backplane.hpp"
#include "platforms/soc/devices.hpp"
#include "platforms/soc/soc_shape.hpp"

namespace heddle {

/// A RISC-V host with RAM, a UART, a timer, an interrupt controller and cards on PCI Express.
class Soc : public sc_core::sc_module, private WordDevice {
 public:
  /// How a run ended. `problem` is empty if the program ended it.
  struct Ending {
    int status;
    std::string problem;
  };

  /// What the program tells the simulator about its kernels.
  std::function<void(std::uint64_t base, std::span<const std::byte> elf)> on_module;
  std::function<void(std::uint64_t tag)> on_submit;

  /// It has a card for each of `contexts`. The first also holds the host's parameters. Throws
  /// ElfError if `program` does not fit RAM.
  Soc(const sc_core::sc_module_name& name, const std::vector<Context*>& contexts, ElfImage program,
      const CardOptions& options, std::ostream& console);

  /// Simulates until the program exits, or can never do so.
  Ending run();

  std::deque<Card>& cards() { return backplane_.cards; }
  MachineCore& core() { return core_; }
  const ElfImage& program() const { return program_; }
  void trace_signals(sc_core::sc_trace_file& file);

 private:
  using Port = tlm_utils::simple_initiator_socket<Soc>;

  void map_devices();
  void forward_interrupt() { plic_.set_level(SOC_SOURCE_PCIE, backplane_.interrupt.read()); }
  std::string place(std::uint64_t pc) const;

  /// The simulator's own registers.
  std::optional<std::uint64_t> read(std::uint64_t /*offset*/) override { return std::nullopt; }
  bool write(std::uint64_t offset, std::uint64_t value) override;

  const SocShape shape_;
  const ElfImage program_;
  const std::size_t ram_bytes_ = std::size_t{shape_.ram_mb} << 20;
  /// From calloc, so that untouched pages cost nothing.
  const std::unique_ptr<std::byte, decltype(&std::free)> ram_{
      static_cast<std::byte*>(std::calloc(ram_bytes_, 1)), std::free};

  MachineCore core_;
  LocalBus bus_{"bus"};
  LocalBus dma_bus_{"dma_bus"};
  Plic plic_{core_};
  Clint clint_{core_};
  Uart uart_;
  Port ecam_{"ecam"};
  Port window_{"window"};
  Backplane backplane_;

  std::uint64_t module_elf_ = 0;
  std::uint64_t module_bytes_ = 0;
  std::optional<int> exit_status_;
};

}  // namespace heddle
