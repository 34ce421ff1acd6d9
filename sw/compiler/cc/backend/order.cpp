#include "sw/compiler/cc/backend/order.hpp"

#include <algorithm>
#include <limits>
#include <list>
#include <numeric>
#include <set>
#include <span>

namespace heddle::compiler {
namespace {

/// An order as it grows, with steps that can be taken back.
class Progress {
 public:
  explicit Progress(const Dependences& graph)
      : graph_(graph),
        after_(graph.nodes.size()),
        readers_(graph.values.size()),
        waiting_(graph.nodes.size()),
        unread_(graph.values.size()),
        done_(graph.nodes.size()),
        live_(graph.bystanders) {
    for (int node = 0; node < std::ssize(graph.nodes); ++node) {
      waiting_[node] = std::ssize(graph.nodes[node].before);
      for (const int earlier : graph.nodes[node].before) after_[earlier].push_back(node);
      for (const int value : graph.nodes[node].reads) readers_[value].push_back(node);
    }
    for (int value = 0; value < std::ssize(graph.values); ++value) {
      unread_[value] = std::ssize(readers_[value]) + (graph.values[value].outlives ? 1 : 0);
      if (graph.values[value].writer < 0) ++live_;
    }
  }

  const Order& order() const { return order_; }
  int live() const { return live_; }
  bool is_done(int node) const { return done_[node]; }
  bool is_ready(int node) const { return !done_[node] && waiting_[node] == 0; }
  int unread(int value) const { return unread_[value]; }
  const std::vector<int>& after(int node) const { return after_[node]; }
  const std::vector<int>& readers(int value) const { return readers_[value]; }

  /// How many more values would be live after `node`.
  int growth(int node) const {
    const Dependences::Node& its = graph_.nodes[node];
    return std::ranges::count_if(its.writes, [&](int value) { return unread_[value] != 0; }) -
           std::ranges::count_if(its.reads, [&](int value) { return unread_[value] == 1; });
  }

  void take(int node) {
    live_ += growth(node);
    count(node, -1);
    order_.push_back(node);
  }

  void take_back_to(std::size_t length) {
    for (; order_.size() > length; order_.pop_back()) {
      count(order_.back(), 1);
      live_ -= growth(order_.back());
    }
  }

 private:
  void count(int node, int step) {
    done_[node] = step < 0;
    for (const int value : graph_.nodes[node].reads) unread_[value] += step;
    for (const int later : after_[node]) waiting_[later] += step;
  }

  const Dependences& graph_;
  std::vector<std::vector<int>> after_;
  std::vector<std::vector<int>> readers_;
  std::vector<int> waiting_;
  std::vector<int> unread_;
  std::vector<bool> done_;
  int live_;
  Order order_;
};

/// At each step it tries the next reader of each live value, with all that this sets free, and
/// keeps what leaves the fewest live. Sums that share their loads thereby fall into step.
class Thrift {
 public:
  explicit Thrift(const Dependences& graph)
      : graph_(graph), progress_(graph), next_reader_(graph.values.size()) {}

  Order run() {
    for (int first = 0; first < std::ssize(graph_.nodes);) {
      if (progress_.is_done(first)) {
        ++first;
        continue;
      }
      const std::size_t length = progress_.order().size();
      reach(best_goal(first));
      for (std::size_t index = length; index < progress_.order().size(); ++index) {
        note_goals(progress_.order()[index]);
      }
    }
    return progress_.order();
  }

 private:
  static constexpr int most_goals = 96;
  static constexpr int most_ancestors = 8;
  static constexpr int most_followers = 96;

  /// The less the better, in this order. A new sum or address opens the way for more work, but a
  /// load that waits for its readers only takes one sum further ahead of the rest.
  struct Outcome {
    int live = 0;
    int idle_loads = 0;
    int nodes_left = 0;
    int goal = 0;

    auto operator<=>(const Outcome&) const = default;
  };

  int best_goal(int first) {
    const int live = progress_.live();
    const std::size_t length = progress_.order().size();
    Outcome best{.live = std::numeric_limits<int>::max(), .goal = first};
    const auto attempt = [&](int goal) {
      if (reach(goal)) best = std::min(best, outcome_since(length, goal));
      progress_.take_back_to(length);
      return best.live <= live;
    };
    if (attempt(first)) return first;
    int tried = 0;
    for (const int goal : goals_) {
      if (++tried > most_goals || attempt(goal)) break;
    }
    return best.goal;
  }

  Outcome outcome_since(std::size_t length, int goal) const {
    Outcome outcome{.live = progress_.live(), .goal = goal};
    for (const int node : std::span(progress_.order()).subspan(length)) {
      const Dependences::Node& its = graph_.nodes[node];
      const auto is_live = [&](int value) { return progress_.unread(value) != 0; };
      if (its.loads) outcome.idle_loads += std::ranges::count_if(its.writes, is_live);
      --outcome.nodes_left;
    }
    return outcome;
  }

  /// Takes `goal` with what it needs, unless that is much, and then whatever costs no register.
  bool reach(int goal) {
    std::size_t index = progress_.order().size();
    int allowance = most_ancestors;
    if (!take_with_ancestors(goal, allowance)) return false;
    const std::size_t end = progress_.order().size() + most_followers;
    const auto take_if_free = [&](int node) {
      if (progress_.is_ready(node) && progress_.growth(node) <= 0) progress_.take(node);
    };
    for (; index < std::min(end, progress_.order().size()); ++index) {
      const int node = progress_.order()[index];
      for (const int later : progress_.after(node)) take_if_free(later);
      for (const int value : graph_.nodes[node].reads) {
        if (progress_.unread(value) != 1) continue;
        for (const int reader : progress_.readers(value)) take_if_free(reader);
      }
    }
    return true;
  }

  bool take_with_ancestors(int node, int& allowance) {
    if (progress_.is_done(node)) return true;
    if (allowance-- == 0) return false;
    for (const int earlier : graph_.nodes[node].before) {
      if (!take_with_ancestors(earlier, allowance)) return false;
    }
    progress_.take(node);
    return true;
  }

  void note_goals(int taken) {
    goals_.erase(taken);
    for (const auto* values : {&graph_.nodes[taken].reads, &graph_.nodes[taken].writes}) {
      for (const int value : *values) {
        const std::vector<int>& readers = progress_.readers(value);
        std::size_t& next = next_reader_[value];
        while (next < readers.size() && progress_.is_done(readers[next])) ++next;
        if (next < readers.size()) goals_.insert(readers[next]);
      }
    }
  }

  const Dependences& graph_;
  Progress progress_;
  std::vector<std::size_t> next_reader_;
  std::set<int> goals_;
};

/// How many places each node may usefully move ahead: far enough to cover a load that it is or
/// leads to.
std::vector<int> leads_of(const Dependences& graph) {
  constexpr int lead_of_arithmetic = 16;
  std::vector<int> leads(graph.nodes.size(), lead_of_arithmetic);
  for (int node = static_cast<int>(graph.nodes.size()) - 1; node >= 0; --node) {
    const Dependences::Node& its = graph.nodes[node];
    if (its.loads) leads[node] = std::max<int>(leads[node], 2 * its.latency);
    for (const int value : its.reads) {
      const int writer = graph.values[value].writer;
      if (writer >= 0) leads[writer] = std::max(leads[writer], leads[node]);
    }
  }
  return leads;
}

}  // namespace

int registers_needed(const Dependences& graph, const Order& order) {
  Progress progress(graph);
  int most = progress.live();
  for (const int node : order) {
    progress.take(node);
    most = std::max(most, progress.live());
  }
  return most;
}

Order lean_order(const Dependences& graph, int enough) {
  Order source(graph.nodes.size());
  std::iota(source.begin(), source.end(), 0);
  const int needed = registers_needed(graph, source);
  if (needed <= enough) return source;
  const Order thrifty = Thrift(graph).run();
  return registers_needed(graph, thrifty) < needed ? thrifty : source;
}

Order hide_latencies(const Dependences& graph, const Order& order, int budget) {
  struct Pending {
    int node;
    int place;
    int live;  ///< at most so many after it, if the rest keep their order
  };
  std::list<Pending> pending;
  Progress progress(graph);
  for (const int node : order) {
    progress.take(node);
    pending.push_back({node, static_cast<int>(pending.size()), progress.live()});
  }
  progress.take_back_to(0);

  const std::vector<int> leads = leads_of(graph);
  const int window = leads.empty() ? 0 : std::ranges::max(leads);
  std::vector<unsigned> earliest(graph.nodes.size());
  for (unsigned clock = 0; !pending.empty();) {
    auto best = pending.begin();
    const auto rank = [&](const Pending& each) {
      return std::pair(std::max(clock, earliest[each.node]), each.place - leads[each.node]);
    };
    int most_live = progress.live();
    int distance = 0;
    for (auto each = pending.begin(); each != pending.end() && distance <= window;
         ++each, ++distance) {
      if (progress.is_ready(each->node) && distance <= leads[each->node] &&
          rank(*each) < rank(*best)) {
        const int growth = progress.growth(each->node);
        if (growth <= 0 || most_live + growth <= budget) best = each;
      }
      most_live = std::max(most_live, each->live);
    }

    const int node = best->node;
    const int growth = progress.growth(node);
    for (auto passed = pending.begin(); passed != best; ++passed) passed->live += growth;
    pending.erase(best);
    progress.take(node);
    clock = std::max(clock, earliest[node]);
    for (const int value : graph.nodes[node].writes) {
      for (const int reader : progress.readers(value)) {
        earliest[reader] = std::max(earliest[reader], clock + graph.nodes[node].latency);
      }
    }
    clock += graph.nodes[node].latency == 0 ? 0 : 1;
  }
  return progress.order();
}

}  // namespace heddle::compiler
