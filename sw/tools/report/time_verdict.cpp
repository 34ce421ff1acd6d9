#include "sw/tools/report/time_verdict.hpp"

#include <cmath>
#include <vector>

#include "sw/tools/report/wording.hpp"

namespace heddle {
namespace {

/// A link that is busy for this share of the time in which data moves is what limits that.
constexpr double link_saturated = 0.8;
/// Less of the whole than this is not worth a sentence.
constexpr double worth_telling = 0.05;

/// Files from before the run had a "time" come from a card that ran one launch at a time.
json::object time_of(const json::object& statistics) {
  if (const json::value* const time = statistics.if_contains("time")) return time->as_object();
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
  return {{"busy_ns", copies + kernels + launching},
          {"kernels_ns", kernels},
          {"copies_ns", copies},
          {"migration_ns", 0},
          {"launching_ns", launching},
          {"overlapped_ns", 0}};
}

/// Rounds the running total, not each share, so that what is printed adds up to 100%.
std::string shares_text(const json::object& time) {
  struct Part {
    const char* key;
    const char* dominates;
    std::string text;
  };
  std::vector<Part> parts{{"kernels_ns", "Kernels dominate", ""},
                          {"copies_ns", "Copies dominate", ""},
                          {"migration_ns", "Migration dominates", ""},
                          {"launching_ns", "Launches dominate", ""}};
  double sum = 0;
  long shown = 0;
  for (Part& part : parts) {
    sum += number(time, part.key);
    const long percent = std::lround(100 * sum / std::max(1.0, number(time, "busy_ns"))) - shown;
    shown += percent;
    part.text = fmt::format("{} ({}%)", time_text(number(time, part.key)), percent);
  }
  const auto longest =
      std::ranges::max_element(parts, {}, [&](const Part& part) { return number(time, part.key); });
  return fmt::format("{}: copies take {}, {}kernels {} and launching them {}.", longest->dominates,
                     parts[1].text,
                     number(time, "migration_ns") > 0 ? "migration " + parts[2].text + ", " : "",
                     parts[0].text, parts[3].text);
}

/// With one card there is nothing to choose among: its link limits its copies.
std::string link_text(const json::object& statistics, const json::object& time) {
  const json::value* const cards = statistics.if_contains("cards");
  if (cards == nullptr || cards->as_array().size() < 2) return "";
  const double exposed = number(time, "copies_ns") + number(time, "migration_ns");
  if (exposed < worth_telling * number(time, "busy_ns")) return "";

  std::string busiest;
  double most = 0;
  const auto consider = [&](const json::value& counters, const char* name, std::string link) {
    const double busy = number(counters.as_object(), name);
    if (busy <= most) return;
    most = busy;
    busiest = std::move(link);
  };
  consider(statistics.at("counters"), "switch.busy_ns_to_host", "The switch's link to the host");
  consider(statistics.at("counters"), "switch.busy_ns_from_host",
           "The switch's link from the host");
  // A card's link carries what the switch's does and its peers' traffic, so it must beat it
  // clearly.
  const double of_switch = most;
  for (unsigned index = 0; const json::value& card : cards->as_array()) {
    for (const auto& [name, way] :
         {std::pair{"pcie.busy_ns_to_host", "out of"}, {"pcie.busy_ns_to_device", "into"}}) {
      if (number(card.at("counters").as_object(), name) < (1 + worth_telling) * of_switch) continue;
      consider(card.at("counters"), name, fmt::format("The link {} card {}", way, index));
    }
    ++index;
  }
  const double share = std::min(1.0, most / std::max(1.0, number(time, "moving_ns")));
  if (share < link_saturated) {
    return fmt::format(
        " No link is saturated: the busiest works for {:.0f}% of the time in which "
        "data moves.",
        100 * share);
  }
  return fmt::format(" {} is saturated: it works for {:.0f}% of the time in which data moves.",
                     busiest, 100 * share);
}

}  // namespace

std::string time_verdict(const json::object& statistics) {
  const json::object time = time_of(statistics);
  std::string text = shares_text(time);
  const double overlapped = number(time, "overlapped_ns");
  if (overlapped > worth_telling * number(time, "busy_ns")) {
    text += fmt::format(" Another {} of work runs beside those.", time_text(overlapped));
  }
  return text + link_text(statistics, time);
}

}  // namespace heddle
