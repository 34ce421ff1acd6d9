#pragma once

#include <cmath>
#include <string>

#include "heddle/support/config.hpp"

namespace heddle::gddr {

/// A request stays within one aligned block, and a block within one row of one channel.
inline constexpr unsigned block_bytes = 256;
inline constexpr unsigned max_groups = 8;
inline constexpr unsigned max_banks = 64;

/// How one channel's memory is divided.
struct Geometry {
  Config& config;

  const unsigned groups =
      config.power_of_two("gddr.bank_groups", 4, {1, max_groups}, "groups", "Bank groups");
  const unsigned banks_per_group = config.power_of_two(
      "gddr.banks_per_group", 4, {1, max_banks / max_groups}, "banks", "Banks in a group");
  const unsigned page_bytes = config.power_of_two("gddr.page_bytes", 2048, {block_bytes, 65536},
                                                  "bytes", "One row, across the whole channel");
  const unsigned burst_bytes = config.power_of_two("gddr.burst_bytes", 32, {32, block_bytes},
                                                   "bytes", "What one read or write moves");

  /// Bank `b` is in group `b % groups`.
  const unsigned banks = groups * banks_per_group;
};

/// The device's timing table, in command clocks. GDDR6 is the 14 Gb/s part of Ramulator 2; GDDR5
/// is the 4 Gb/s part of Ramulator 1, with refresh from DRAMsim3. GDDR6X has no public table, so
/// it is GDDR6 with a faster bus, whose banks take as many nanoseconds.
struct Timing {
  Config& config;

  static constexpr double gddr6_mhz = 1750;

  const std::string standard = config.choice("gddr.standard", {"gddr6", "gddr5", "gddr6x"},
                                             "Gives the defaults of the clock and timings");
  const bool is_gddr6 = standard != "gddr5";
  const bool is_gddr6x = standard == "gddr6x";
  const double clock_mhz = config.real("gddr.clock_mhz",
                                       is_gddr6x  ? 2375
                                       : is_gddr6 ? gddr6_mhz
                                                  : 1000,
                                       {1, 10000}, "MHz", "Command clock");

  const unsigned burst = bus_clocks("gddr.burst_clocks", 2, 2, "A burst on the data bus");
  const unsigned cl = clocks("gddr.t_cl", 24, 12, "Read to its data");
  const unsigned cwl = clocks("gddr.t_cwl", 6, 3, "Write to its data");
  const unsigned rcd_read = clocks("gddr.t_rcd_read", 27, 12, "Activate to read");
  const unsigned rcd_write = clocks("gddr.t_rcd_write", 16, 10, "Activate to write");
  const unsigned rp = clocks("gddr.t_rp", 27, 12, "Precharge to activate");
  const unsigned ras = clocks("gddr.t_ras", 53, 28, "Activate to precharge");
  const unsigned rc = clocks("gddr.t_rc", 79, 40, "Activate to activate, in one bank");
  const unsigned wr = clocks("gddr.t_wr", 27, 12, "End of written data to precharge");
  const unsigned rtp = clocks("gddr.t_rtp", 4, 2, "Read to precharge");
  const unsigned ccd_short =
      bus_clocks("gddr.t_ccd_s", 2, 2, "Burst to burst, in different groups");
  const unsigned ccd_long = bus_clocks("gddr.t_ccd_l", 4, 3, "Burst to burst, in one group");
  const unsigned rrd = clocks("gddr.t_rrd", 8, 6, "Activate to activate, in different banks");
  const unsigned wtr_short = clocks("gddr.t_wtr_s", 9, 5, "Written data to read, other group");
  const unsigned wtr_long = clocks("gddr.t_wtr_l", 11, 5, "Written data to read, same group");
  const unsigned faw = clocks("gddr.t_faw", 29, 23, "Window that holds at most four activates");
  const unsigned rfc = clocks("gddr.t_rfc", 211, 65, "Refresh to activate");
  const unsigned refi = clocks("gddr.t_refi", 3333, 7803, "Refresh to refresh, on average");
  const unsigned turnaround =
      clocks("gddr.t_turnaround", 5, 2, "Idle data bus between read and written data");

  unsigned clocks(const char* key, unsigned gddr6, unsigned gddr5, const char* meaning) const {
    const double scale = is_gddr6x ? clock_mhz / gddr6_mhz : 1;
    return bus_clocks(key, std::ceil(gddr6 * scale), gddr5, meaning);
  }
  unsigned bus_clocks(const char* key, unsigned gddr6, unsigned gddr5, const char* meaning) const {
    return config.integer(key, is_gddr6 ? gddr6 : gddr5, {1, 65535}, "clocks", meaning);
  }
};

}  // namespace heddle::gddr
