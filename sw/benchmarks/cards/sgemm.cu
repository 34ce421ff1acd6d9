// The usual six steps in tuning C = alpha A B + beta C.
#include "sgemm_kernels.cuh"
#include "trial.cuh"

/// A block of `threads` makes a square of C with the side `tile`.
///
/// A timed product has 640 columns and a depth of 800, so that no pitch is a power of two. Its rows
/// give each of 30 SMs the same number of blocks, and slow steps get few, to keep their runs short.
template <auto kernel, int tile, int threads, int timed_rows>
void multiply(Trial& trial) {
  const int m = trial.size(2 * tile, timed_rows), n = trial.size(3 * tile, 640);
  const int k = trial.size(64, 800);
  const float alpha = 0.5f, beta = 3;
  const auto a = trial.input<float>(m * k, -1, 1), b = trial.input<float>(k * n, -1, 1);
  const auto c = trial.input<float>(m * n, -1, 1);
  trial.run([&] {
    kernel<<<dim3(n / tile, m / tile), threads>>>(n, k, alpha, a.data(), b.data(), beta, c.data());
  });
  if (trial.is_timed()) std::printf("work: %.0f flops\n", 2.0 * m * n * k);
  const auto expected = [&](int i) {
    double sum = 0;
    for (int j = 0; j < k; ++j) sum += a[i / n * k + j] * b[j * n + i % n];
    return alpha * sum + beta * c[i];
  };
  trial.expect(c, expected, 1e-4);
}

int main(int argc, char** argv) {
  return run(argc, argv,
             {{"naive", multiply<naive, 32, 1024, 96>},
              {"coalesced", multiply<coalesced, 32, 1024, 96>},
              {"shared_tiles", multiply<shared_tiles, 32, 1024, 96>},
              {"results_8", multiply<results_8, 64, 512, 384>},
              {"results_8x8", multiply<results_8x8, 128, 256, 1536>},
              {"results_8x8_float4", multiply<results_8x8_float4, 128, 256, 1536>}});
}
