// A kernel's host code is written once and run twice: small on random inputs, to check its answers,
// and at the measured size on zeros, to time it.
#pragma once

#include <cmath>
#include <cstring>
#include <initializer_list>

#include "timing.cuh"

class Trial {
 public:
  enum Purpose { checking, timing };

  explicit Trial(Purpose purpose) : timed_(purpose == timing) {}

  bool is_timed() const { return timed_; }
  int size(int checked, int timed) const { return timed_ ? timed : checked; }

  template <class T>
  Array<T> input(size_t count, double low, double high) const {
    return timed_ ? Array<T>(count) : Array<T>(random_values<T>(count, low, high));
  }

  template <class Launch>
  void run(Launch launch) const {
    if (timed_) return print_time(microseconds(L2::dirty, launch));
    launch();
    check(cudaGetLastError());
  }

  /// `expected` gives the value at an index.
  template <class T, class Expected>
  void expect(const Array<T>& output, Expected expected, double tolerance = 0) {
    if (timed_) return;
    const std::vector<T> values = output.download();
    for (size_t i = 0; i < values.size(); ++i) {
      const double got = values[i], wanted = expected(static_cast<int>(i));
      if (std::fabs(got - wanted) <= tolerance) continue;
      std::fprintf(stderr, "element %zu is %.9g, not %.9g\n", i, got, wanted);
      return;
    }
    passed_ = true;
  }

  bool passed() const { return passed_; }

 private:
  bool timed_;
  bool passed_ = false;
};

struct Benchmark {
  const char* name;
  void (*host)(Trial&);

  bool passes() const {
    Trial trial(Trial::checking);
    host(trial);
    std::printf("%s: %s\n", name, trial.passed() ? "passed" : "FAILED");
    return trial.passed();
  }
};

/// Checks every benchmark, or checks and times the one that is named. Returns the exit status.
inline int run(int argc, char** argv, std::initializer_list<Benchmark> benchmarks) {
  if (argc == 1) {
    bool passed = true;
    for (const Benchmark& each : benchmarks) passed &= each.passes();
    return passed ? 0 : 1;
  }
  for (const Benchmark& each : benchmarks) {
    if (argc != 2 || std::strcmp(argv[1], each.name) != 0) continue;
    if (!each.passes()) return 1;
    Trial trial(Trial::timing);
    each.host(trial);
    return 0;
  }
  std::fprintf(stderr, "usage: %s [KERNEL]\nChecks all of these, or checks and times one:\n",
               argv[0]);
  for (const Benchmark& each : benchmarks) std::fprintf(stderr, "  %s\n", each.name);
  return 2;
}
