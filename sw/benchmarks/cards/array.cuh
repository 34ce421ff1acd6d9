// Arrays on the card, and what goes into them.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

inline void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
  std::exit(2);
}

constexpr int ceil_div(int count, int each) { return (count + each - 1) / each; }

/// From `low` up to, but not including, `high`. Every run gets the same ones.
template <class T>
std::vector<T> random_values(size_t count, double low, double high) {
  static unsigned long long state = 1;
  std::vector<T> values(count);
  for (T& value : values) {
    state = state * 6364136223846793005u + 1;
    value = static_cast<T>(low + (high - low) * (state >> 40) / (1 << 24));
  }
  return values;
}

template <class T>
T* allocate(size_t count) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  return data;
}

template <class T>
class Array {
 public:
  /// Zeros.
  explicit Array(size_t count) : count_(count), data_(allocate<T>(count)) {
    check(cudaMemset(data_, 0, bytes()));
  }
  explicit Array(std::vector<T> values)
      : count_(values.size()), data_(allocate<T>(count_)), uploaded_(std::move(values)) {
    check(cudaMemcpy(data_, uploaded_.data(), bytes(), cudaMemcpyHostToDevice));
  }
  Array(const Array&) = delete;
  ~Array() { cudaFree(data_); }

  T* data() const { return data_; }
  size_t bytes() const { return count_ * sizeof(T); }

  /// A value as it was uploaded.
  T operator[](size_t index) const { return uploaded_[index]; }

  std::vector<T> download() const {
    std::vector<T> values(count_);
    check(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  size_t count_;
  T* data_;
  std::vector<T> uploaded_;
};
