// The program runs the one scenario that its first argument names. managed_test.py runs them all.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

inline std::map<std::string, void (*)()>& scenarios() {
  static std::map<std::string, void (*)()> all;
  return all;
}

#define SCENARIO(name)                                                    \
  static void name();                                                     \
  static const bool has_##name = scenarios().emplace(#name, name).second; \
  static void name()

#define CHECK(...)                                                                 \
  do {                                                                             \
    if (__VA_ARGS__) break;                                                        \
    std::fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
    std::_Exit(1);                                                                 \
  } while (false)
#define OK(...) CHECK((__VA_ARGS__) == cudaSuccess)
#define INVALID(...) CHECK((__VA_ARGS__) == cudaErrorInvalidValue)

constexpr size_t block_bytes = 64 << 10;
constexpr size_t chunk_bytes = 2 << 20;
constexpr size_t block_ints = block_bytes / sizeof(int);
constexpr size_t chunk_ints = chunk_bytes / sizeof(int);

template <class T = int>
T* managed(size_t count) {
  T* pointer = nullptr;
  OK(cudaMallocManaged(&pointer, count * sizeof(T)));
  return pointer;
}

/// One thread adds `amount` to `count` words that lie `stride` apart, in order. Then the host
/// waits.
void add_on_card(int* words, int amount, long count = 1, long stride = 1);
/// What a kernel reads there.
int read_on_card(const int* word);
/// The program's second argument.
unsigned scenario_seed();
