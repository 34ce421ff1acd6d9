// Launches a kernel that calls nothing, and then one for each function, on one warp whose lanes
// have very different operands.
template <class Function>
__global__ void apply(float* results, Function function) {
  const float x = (threadIdx.x - 9.0f) * 0.37f, y = threadIdx.x * 0.5f;
  results[threadIdx.x] = function(x, y);
  results[threadIdx.x + 32] = y;
}

#define APPLY(expression) \
  apply<<<1, 32>>>(results, [] __device__(float x, float y) { return expression; })

int main() {
  float* results;
  cudaMalloc(&results, 64 * sizeof(float));
  APPLY(x);
  APPLY(expf(x));
  APPLY(logf(x));
  APPLY(sinf(x));
  APPLY(powf(x, y));
  APPLY(tanhf(x));
  return cudaDeviceSynchronize();
}
