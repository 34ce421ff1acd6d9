#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <deque>
#include <exception>
#include <string>

#include "heddle/support/context.hpp"
#include "platforms/card/memory_system.hpp"
#include "sw/tools/replay/feeder.hpp"
#include "sw/tools/replay/trace_reader.hpp"

namespace heddle {

/// The caches and DRAM of each of a session's cards, driven from a trace. It reads only a few
/// thousand rows ahead.
class Replay final : public Sleeper {
 public:
  Replay(const sc_core::sc_module_name& name, Session& session, const std::string& path);

  /// Simulates to the end of the trace. Throws std::runtime_error for a bad row.
  void run();

 private:
  void wake() override;
  void add_card(Context& context, unsigned vram_mb);
  void note_progress(unsigned rows);
  void read_ahead();
  Cycle cycle_of(const TraceRow& row);

  const std::string path_;
  const TraceReader::Shape shape_;
  const Clock clock_;
  const std::size_t most_queued_;
  TraceReader reader_;
  Launches launches_;
  std::deque<ModeSelector> modes_;
  std::deque<MemorySystem> memories_;
  std::deque<Feeder> feeders_;  ///< by card, and then by SM
  /// For the ways into the memories that a trace has nothing for.
  std::deque<tlm_utils::simple_initiator_socket<Replay>> unused_;

  std::size_t queued_ = 0;
  bool has_rows_ = false;
  bool is_read_ = false;
  std::exception_ptr failure_;

  std::uint64_t process_ = 0;
  Cycle process_start_ = 0;
  Cycle latest_ = 0;    ///< of the process's cycles in the trace
  Cycle left_out_ = 0;  ///< of its long pauses
};

}  // namespace heddle
