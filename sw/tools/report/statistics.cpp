#include "sw/tools/report/statistics.hpp"

#include <map>
#include <vector>

#include "sw/tools/files/files.hpp"
#include "sw/tools/report/metrics.hpp"
#include "sw/tools/report/source_profile.hpp"
#include "sw/tools/report/verdict.hpp"

namespace heddle {
namespace {

constexpr std::size_t most_faults = 100;

std::uint64_t whole(const json::value& value) {
  return value.is_null() ? 0 : value.to_number<std::uint64_t>();
}

void add_to(json::value& sum, std::uint64_t more) { sum = whole(sum) + more; }

void add_all(json::object& sums, const json::object& more) {
  for (const auto& [name, value] : more) add_to(sums[name], whole(value));
}

std::vector<InstructionProfile> read_profile(const std::string& path) {
  const std::string bytes = read_file(path);
  std::vector<InstructionProfile> profile(bytes.size() / sizeof(InstructionProfile));
  bytes.copy(reinterpret_cast<char*>(profile.data()), profile.size() * sizeof(InstructionProfile));
  return profile;
}

/// Writes the elements of a JSON array, one a line.
class ListWriter {
 public:
  explicit ListWriter(std::ostream& out) : out_(out) {}

  std::ostream& next() { return out_ << (std::exchange(first_, false) ? "\n  " : ",\n  "); }

 private:
  std::ostream& out_;
  bool first_ = true;
};

}  // namespace

struct Statistics::Record {
  const ProcessFolder& folder;
  const json::object& card;  ///< the first record of the journal
  const json::object& fields;
  std::uint64_t origin_ns;  ///< the time that earlier processes took
  std::string_view kind;

  /// The launch's, or else the card's.
  json::object counters() const {
    const json::array& names = card.at("counter_names").as_array();
    const json::value& values = fields.at(kind == "launch" ? "launch_counters" : "counters");
    json::object counters(names.size());
    for (std::size_t i = 0; i < names.size(); ++i) counters[names[i].as_string()] = values.at(i);
    if (const json::value* const live = fields.if_contains("live"); live && kind == "launch") {
      for (const auto& [name, value] : live->as_object()) counters[name] = value;
    }
    return counters;
  }

  json::object entry() const {
    json::object entry = fields.at(kind).as_object();
    add_to(entry["start_ns"], origin_ns);
    return entry;
  }
};

/// Sums a run's records by kernel and by direction.
class Statistics::Totals {
 public:
  void add(const Record& record) {
    if (record.kind == "card" && card_.empty()) card_ = record.fields;
    if (record.kind == "launch") add_launch(record);
    if (record.kind == "transfer") add_transfer(record.entry());
    if (record.kind == "fault") add_fault(record.fields.at("fault"));
    if (record.kind == "end") {
      add_all(counters_, record.counters());
      simulated_ns_ = record.origin_ns + whole(record.fields.at("now_ns"));
    }
  }

  bool has_fatal_fault() const { return has_fatal_fault_; }

  void append_to(json::object& overview) {
    const bool has_card = !card_.empty();
    const json::object config = has_card ? card_.at("config").as_object() : json::object();
    const json::object peaks =
        has_card ? peaks_of(config, number(card_, "l2_bytes_per_cycle")) : json::object();
    json::array profiles;
    for (Kernel& kernel : kernels_) {
      add_metrics(kernel.entry, kernel.counters, config);
      add_verdict(kernel.entry, config, peaks);
      add_source_profile(kernel.entry, KernelElf(read_file(kernel.module)), kernel.profile());
      profiles.push_back(std::move(kernel.entry));
    }
    overview["config"] = config;
    overview["peaks"] = peaks;
    overview["simulated_ns"] = simulated_ns_;
    overview["firmware_instructions"] = has_card ? counters_.at("control.instructions") : 0;
    overview["counters"] = std::move(counters_);
    overview["copies"] = std::move(copies_);
    overview["faults"] = std::move(faults_);
    overview["profiles"] = std::move(profiles);
  }

 private:
  struct Kernel {
    json::object entry;
    json::object counters;
    std::string module;
    std::vector<std::string> profile_files;  ///< one from each process that ran it
    std::uint64_t longest_cycles = 0;

    std::vector<InstructionProfile> profile() const {
      std::vector<InstructionProfile> sum;
      for (const std::string& file : profile_files) {
        const std::vector<InstructionProfile> part = read_profile(file);
        sum.resize(std::max(sum.size(), part.size()));
        for (std::size_t i = 0; i < part.size(); ++i) heddle::add(sum[i], part[i]);
      }
      return sum;
    }
  };

  void add_launch(const Record& record) {
    const json::object& launch = record.fields.at("launch").as_object();
    const std::string id = text_of(record.fields.at("profile"));
    const auto [place, is_new] = places_.emplace(id, kernels_.size());
    if (is_new) {
      kernels_.push_back({.entry = {{"name", launch.at("name")}, {"mode", launch.at("mode")}},
                          .module = record.folder.module(text_of(record.fields.at("module")))});
    }
    Kernel& kernel = kernels_[place->second];
    const std::string file = record.folder.profile(id);
    if (is_new || kernel.profile_files.back() != file) kernel.profile_files.push_back(file);

    add_to(kernel.entry["launches"], 1);
    add_to(kernel.entry["unfinished"], launch.at("status") == "finished" ? 0 : 1);
    for (const char* key : {"cycles", "ns", "launch_ns"}) {
      add_to(kernel.entry[key], whole(launch.at(key)));
    }
    add_all(kernel.counters, record.counters());
    if (is_new || whole(launch.at("cycles")) > kernel.longest_cycles) {
      kernel.longest_cycles = whole(launch.at("cycles"));
      for (const char* key : {"registers", "stack_bytes", "shared_bytes", "occupancy"}) {
        kernel.entry[key] = launch.at(key);
      }
    }
    if (const auto* lanes = record.fields.if_contains("first_warp")) {
      kernel.entry.emplace("first_warp", *lanes);
    }
  }

  void add_transfer(const json::object& transfer) {
    json::value& sums = copies_[transfer.at("direction").as_string()];
    if (sums.is_null()) sums.emplace_object();
    add_all(sums.get_object(),
            {{"count", 1}, {"bytes", transfer.at("bytes")}, {"ns", transfer.at("ns")}});
  }

  void add_fault(const json::value& fault) {
    has_fatal_fault_ |= fault.at("fatal").as_bool();
    if (faults_.size() < most_faults) faults_.push_back(fault);
  }

  json::object card_;
  std::vector<Kernel> kernels_;
  std::map<std::string, std::size_t> places_;
  json::object copies_;
  json::array faults_;
  json::object counters_;
  std::uint64_t simulated_ns_ = 0;
  bool has_fatal_fault_ = false;
};

Statistics::Statistics(RunFolder run, const std::string& gpu, bool interrupted)
    : run_(std::move(run)),
      overview_{{"format", statistics_format}, {"gpu", gpu}, {"interrupted", interrupted}} {
  Totals totals;
  for_each_record([&](const Record& record) { totals.add(record); });
  totals.append_to(overview_);
  has_fatal_fault_ = totals.has_fatal_fault();
}

bool Statistics::has_work() const {
  return !overview_.at("profiles").as_array().empty() ||
         !overview_.at("copies").as_object().empty();
}

void Statistics::for_each_record(const std::function<void(const Record&)>& visit) const {
  std::uint64_t origin_ns = 0;
  for (const ProcessFolder& folder : run_.processes()) {
    json::object card;
    json::object last;
    json::object running;
    for_each_whole_line(folder.journal(), [&](const std::string& line) {
      last = std::move(parse_json(line, folder.journal()).as_object());
      const std::string kind = text_of(last.at("is"));
      if (kind == "card") card = last;
      if (kind == "running") running = last;
      if (kind == "launch") running.clear();
      visit({folder, card, last, origin_ns, kind});
    });
    if (last.empty()) continue;
    if (!running.empty()) visit({folder, card, running, origin_ns, "launch"});
    visit({folder, card, last, origin_ns, "end"});
    origin_ns += whole(last.at("now_ns"));
  }
}

void Statistics::for_each_entry(const EntryVisitor& visit) const {
  for_each_record([&](const Record& record) {
    if (record.kind == "launch") visit("kernels", record.entry());
    if (record.kind == "transfer") visit("transfers", record.entry());
  });
}

void Statistics::write(std::ostream& out) const {
  out << '{';
  for (const auto& [key, value] : overview_) {
    out << "\n \"" << key << "\": ";
    write_json(out, value, key == "profiles" ? 3 : 1, 1);
    out << ',';
  }
  for (const std::string_view kind : {"launch", "transfer"}) {
    out << (kind == "launch" ? "\n \"kernels\": [" : "],\n \"transfers\": [");
    ListWriter list(out);
    for_each_record([&](const Record& record) {
      if (record.kind != kind) return;
      json::object entry = record.entry();
      if (kind == "launch")
        add_metrics(entry, record.counters(), record.card.at("config").as_object());
      write_json(list.next(), json::value(std::move(entry)));
    });
  }
  out << "]\n}\n";
}

void write_trace(const RunFolder& run, std::ostream& out) {
  out << R"({"displayTimeUnit": "ns", "traceEvents": [)";
  ListWriter list(out);
  for (const ProcessFolder& folder : run.processes()) {
    for_each_whole_line(folder.trace(), [&](const std::string& line) { list.next() << line; });
  }
  out << "]}\n";
}

}  // namespace heddle
