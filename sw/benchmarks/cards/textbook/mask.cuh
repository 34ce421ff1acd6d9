// What the convolutions in one and in two dimensions share.
#pragma once

#include "../trial.cuh"

constexpr int taps = 5;

__constant__ float constant_mask[taps * taps];

inline void set_constant_mask(const Array<float>& mask) {
  check(cudaMemcpyToSymbol(constant_mask, mask.data(), mask.bytes(), 0, cudaMemcpyDeviceToDevice));
}

/// In double precision, as in the measured kernels, where it takes much of the time.
__host__ __device__ inline double clamped(double value) { return fmin(fmax(value, 0.0), 1.0); }
