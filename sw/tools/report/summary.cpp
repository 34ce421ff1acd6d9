#include "sw/tools/report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace heddle {
namespace {

constexpr std::size_t most_kernels = 12;

std::string scaled(double value, std::initializer_list<const char*> units) {
  const char* const* unit = units.begin();
  for (; value >= 999.95 && unit + 1 != units.end(); ++unit) value /= 1000;
  return fmt::format("{:.4g} {}", value, *unit);
}

std::string time_text(double ns) { return scaled(ns, {"ns", "us", "ms", "s"}); }

std::string counted(double count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", fmt::group_digits(static_cast<std::uint64_t>(count)),
                     count == 1 ? one : many);
}

std::string percent(const json::object& object, std::string_view key) {
  return object.at(key).is_null() ? "-" : fmt::format("{:.1f}%", 100 * number(object, key));
}

/// Rounds the running total, not each share, so that what is printed adds up to 100%.
std::string issue_slots_text(const json::object& counters) {
  std::vector<std::pair<std::string, double>> uses{
      {"issued", number(counters, "sm.warp_instructions")}};
  for (const auto& [key, value] : counters) {
    if (!key.starts_with("stall.")) continue;
    std::string reason = key.substr(key.find('.') + 1);
    std::ranges::replace(reason, '_', ' ');
    uses.emplace_back(reason, value.to_number<double>());
  }
  std::ranges::sort(uses.begin() + 1, uses.end(), {},
                    [](const auto& use) { return std::pair(-use.second, use.first); });

  std::vector<std::string> parts;
  double sum = 0;
  long shown = 0;
  for (const auto& [name, slots] : uses) {
    sum += slots;
    const long tenths = std::lround(1000 * sum / number(counters, "sm.issue_slots")) - shown;
    shown += tenths;
    if (tenths > 0 || parts.empty())
      parts.push_back(fmt::format("{:.1f}% {}", tenths / 10.0, name));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string row(std::string_view label, std::string_view text) {
  return fmt::format("  {:<12} {}\n", label, text);
}

std::string kernel_text(const json::object& kernel, const json::object& peaks) {
  const bool timed = kernel.at("mode") == "timed";
  const json::object& counters = kernel.at("counters").as_object();
  const json::object& occupancy = kernel.at("occupancy").as_object();
  const double unfinished = number(kernel, "unfinished");

  std::string text =
      fmt::format("\nkernel {}: {}{}, {}, {}{}\n", text_of(kernel.at("name")),
                  counted(number(kernel, "launches"), "launch", "launches"),
                  unfinished > 0 ? fmt::format(" ({} unfinished)", unfinished) : "",
                  counted(number(kernel, "cycles"), "cycle", "cycles"),
                  time_text(number(kernel, "ns")), timed ? "" : " (estimated in fast mode)");
  if (number(kernel, "warp_instructions") == 0) return text;

  text += row("work", fmt::format("{}, IPC {:.2f}, SIMT efficiency {}",
                                  counted(number(kernel, "warp_instructions"), "warp instruction",
                                          "warp instructions"),
                                  number(kernel, "ipc"), percent(kernel, "simt_efficiency")));
  text += row(
      "occupancy",
      fmt::format("{}, limited by {}{}", percent(occupancy, "allowed"),
                  text_of(occupancy.at("limiter")),
                  timed && unfinished == 0 ? "; achieved " + percent(occupancy, "achieved") : ""));
  if (!timed) return text;
  if (number(counters, "sm.issue_slots") > 0 && unfinished == 0) {
    text += row("issue slots", issue_slots_text(counters));
  }
  text += row("memory", fmt::format("L1 hits {}, L2 hits {}, DRAM {:.1f} of {:.1f} GB/s",
                                    percent(kernel, "l1_hit_rate"), percent(kernel, "l2_hit_rate"),
                                    number(kernel, "dram_gbps"), number(peaks, "dram_gbps")));
  text += row("energy", scaled(number(kernel.at("estimated_energy_nj").as_object(), "total"),
                               {"nJ", "uJ", "mJ", "J"}) +
                            " (estimate)");
  return unfinished > 0 ? text : fmt::format("{}  {}\n", text, text_of(kernel.at("verdict")));
}

std::string copies_text(const json::object& copies) {
  std::string text = copies.empty() ? "" : "\ncopies\n";
  for (const auto& [key, value] : copies) {
    const json::object& sums = value.as_object();
    std::string direction = key;
    std::ranges::replace(direction, '_', ' ');
    text += row(direction, fmt::format("{} in {}, {}, {:.2f} GB/s",
                                       scaled(number(sums, "bytes"), {"B", "kB", "MB", "GB"}),
                                       counted(number(sums, "count"), "copy", "copies"),
                                       time_text(number(sums, "ns")),
                                       number(sums, "bytes") / std::max(1.0, number(sums, "ns"))));
  }
  return text;
}

}  // namespace

std::string time_verdict(const json::object& statistics) {
  double copies = 0;
  double kernels = 0;
  double launching = 0;
  for (const auto& sums : statistics.at("copies").as_object()) {
    copies += number(sums.value().as_object(), "ns");
  }
  for (const json::value& kernel : statistics.at("profiles").as_array()) {
    kernels += number(kernel.as_object(), "ns");
    launching += number(kernel.as_object(), "launch_ns");
  }
  const double total = std::max(1.0, copies + kernels + launching);
  const auto part = [&](double ns) {
    return fmt::format("{} ({:.0f}%)", time_text(ns), 100 * ns / total);
  };
  const char* const longest = launching > std::max(copies, kernels) ? "Launches"
                              : copies > kernels                    ? "Copies"
                                                                    : "Kernels";
  return fmt::format("{} dominate: copies take {}, kernels {} and launching them {}.", longest,
                     part(copies), part(kernels), part(launching));
}

std::string summary_of(const json::object& statistics) {
  std::string text =
      fmt::format("heddle: {} simulated on {}, from power-on{}\n",
                  time_text(number(statistics, "simulated_ns")), text_of(statistics.at("gpu")),
                  statistics.at("interrupted") == true ? " until interrupted" : "");

  std::vector<const json::object*> kernels;
  for (const json::value& kernel : statistics.at("profiles").as_array()) {
    kernels.push_back(&kernel.as_object());
  }
  const std::size_t all = kernels.size();
  if (all > most_kernels) {
    std::ranges::sort(kernels, {},
                      [](const auto* kernel) { return std::pair(-number(*kernel, "ns"), kernel); });
    kernels.resize(most_kernels);
  }
  for (const json::object* kernel : kernels) {
    text += kernel_text(*kernel, statistics.at("peaks").as_object());
  }
  if (all > most_kernels) {
    text += fmt::format("\nand {}, which --stats lists\n",
                        counted(all - most_kernels, "shorter kernel", "shorter kernels"));
  }
  return text + copies_text(statistics.at("copies").as_object()) + "\n" + time_verdict(statistics) +
         "\n";
}

}  // namespace heddle
