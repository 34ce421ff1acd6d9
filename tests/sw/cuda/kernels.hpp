#pragma once

#include <cuda_runtime_api.h>

struct Link {
  Link* next;
  int value;
};

struct Span {
  int count;
  int* values;
};

/// The host's stand-ins for the kernels and variables of kernels.cu.
struct Symbols {
  const void *increment, *scale, *spin, *double_links, *recurse, *allocate, *store, *find_code,
      *answer, *meet_and_greet;
  const void *factors, *calls;
};

Symbols symbols();
void launch_increment(Span span, unsigned threads, cudaStream_t stream = nullptr);
