#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string>

#include "models/gddr/controller.hpp"

namespace heddle::gddr {

/// A timing table by the last part of each key, typed apart from the model's.
using Table = std::map<std::string, std::int64_t>;

inline const Table gddr6_table = {
    {"t_cl", 24},   {"t_cwl", 6},     {"t_rcd_read", 27},  {"t_rcd_write", 16}, {"t_rp", 27},
    {"t_ras", 53},  {"t_rc", 79},     {"t_wr", 27},        {"t_rtp", 4},        {"t_ccd_s", 2},
    {"t_ccd_l", 4}, {"t_rrd", 8},     {"t_wtr_s", 9},      {"t_wtr_l", 11},     {"t_faw", 29},
    {"t_rfc", 211}, {"t_refi", 3333}, {"burst_clocks", 2}, {"t_turnaround", 5}};
inline const Table gddr5_table = {
    {"t_cl", 12},   {"t_cwl", 3},     {"t_rcd_read", 12},  {"t_rcd_write", 10}, {"t_rp", 12},
    {"t_ras", 28},  {"t_rc", 40},     {"t_wr", 12},        {"t_rtp", 2},        {"t_ccd_s", 2},
    {"t_ccd_l", 3}, {"t_rrd", 6},     {"t_wtr_s", 5},      {"t_wtr_l", 5},      {"t_faw", 23},
    {"t_rfc", 65},  {"t_refi", 7803}, {"burst_clocks", 2}, {"t_turnaround", 2}};

/// Judges a command stream for four groups of banks. The model works forwards, from each command
/// to the times that it forbids; this looks back, from each command to those that came before.
class Checker {
 public:
  using Violations = std::set<std::string>;

  explicit Checker(Table table) : table_(std::move(table)) {}

  /// The rules that `next` would break.
  Violations judge(const IssuedCommand& next) const {
    Violations broken;
    const bool is_open = open_rows_.contains(next.bank);
    if (next.command == Command::activate && is_open) broken.insert("bank is open");
    if (next.command == Command::refresh && !open_rows_.empty()) broken.insert("bank is open");
    if (is_burst(next) && (!is_open || open_rows_.at(next.bank) != next.row)) {
      broken.insert("row is not open");
    }
    // One refresh may be put off, but not past the time of the next.
    if (static_cast<std::int64_t>(next.cycle) >= (refreshes_ + 2) * table_.at("t_refi")) {
      broken.insert("t_refi");
    }
    for (const auto& [kind, last] : latest_) judge_pair(last, next, broken);
    if (next.command == Command::activate && activates_.size() == 4) {
      require("t_faw", activates_.front(), next, 0, broken);
    }
    return broken;
  }

  void record(const IssuedCommand& command) {
    latest_[{command.command, command.bank}] = command;
    if (command.command == Command::precharge) open_rows_.erase(command.bank);
    if (command.command == Command::precharge_all) open_rows_.clear();
    if (command.command == Command::refresh) ++refreshes_;
    if (command.command != Command::activate) return;
    open_rows_[command.bank] = command.row;
    activates_.push_back(command);
    if (activates_.size() > 4) activates_.pop_front();
  }

 private:
  static bool is_burst(const IssuedCommand& issued) {
    return issued.command == Command::read || issued.command == Command::write;
  }
  static bool reaches_all(const IssuedCommand& issued) {
    return issued.command == Command::precharge_all || issued.command == Command::refresh;
  }
  static bool closes(const IssuedCommand& issued) {
    return issued.command == Command::precharge || issued.command == Command::precharge_all;
  }
  static bool opens(const IssuedCommand& issued) {
    return issued.command == Command::activate || issued.command == Command::refresh;
  }

  void require(const char* rule, const IssuedCommand& last, const IssuedCommand& next,
               std::int64_t after, Violations& broken) const {
    const auto gap = static_cast<std::int64_t>(next.cycle - last.cycle);
    if (gap < after + table_.at(rule)) broken.insert(rule);
  }

  void judge_pair(const IssuedCommand& last, const IssuedCommand& next, Violations& broken) const {
    if (next.cycle <= last.cycle) broken.insert("command bus");
    if (next.cycle > last.cycle + longest_rule) return;
    const auto rule = [&](bool applies, const char* name, std::int64_t after = 0) {
      if (applies) require(name, last, next, after, broken);
    };
    const bool same_bank = last.bank == next.bank || reaches_all(last) || reaches_all(next);
    const bool same_group = last.bank % 4 == next.bank % 4;
    const bool activated = last.command == Command::activate;
    const bool read = last.command == Command::read;
    const bool wrote = last.command == Command::write;

    rule(activated && same_bank && next.command == Command::read, "t_rcd_read");
    rule(activated && same_bank && next.command == Command::write, "t_rcd_write");
    rule(activated && same_bank && closes(next), "t_ras");
    rule(activated && same_bank && opens(next), "t_rc");
    rule(activated && !same_bank && next.command == Command::activate, "t_rrd");
    rule(closes(last) && same_bank && opens(next), "t_rp");
    rule(last.command == Command::refresh && opens(next), "t_rfc");
    rule(read && same_bank && closes(next), "t_rtp");
    if (!is_burst(last)) return;

    const std::int64_t data_end = table_.at(read ? "t_cl" : "t_cwl") + table_.at("burst_clocks");
    rule(wrote && same_bank && closes(next), "t_wr", data_end);
    rule(wrote && next.command == Command::read, same_group ? "t_wtr_l" : "t_wtr_s", data_end);
    rule(read && next.command == Command::write, "t_turnaround", data_end - table_.at("t_cwl"));
    rule(is_burst(next), same_group ? "t_ccd_l" : "t_ccd_s");
    rule(last.command == next.command, "burst_clocks");
  }

  static constexpr Cycle longest_rule = 400;

  Table table_;
  std::map<std::pair<Command, unsigned>, IssuedCommand> latest_;
  std::deque<IssuedCommand> activates_;
  std::map<unsigned, Row> open_rows_;
  std::int64_t refreshes_ = 0;
};

inline void configure(const Table& table, Config& config) {
  for (const auto& [name, clocks] : table) config.set("gddr." + name, std::to_string(clocks));
}

}  // namespace heddle::gddr
