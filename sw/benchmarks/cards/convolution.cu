// Checks one variant of the tuned convolution. Given a number of waves, it also times a strip of
// that many, and works out the whole image's time. A wave is the blocks that the card holds at
// once.
#include <cmath>

#include "convolution_kernel.cuh"
#include "timing.cuh"

struct Images {
  // Not cleared, which would cost more than the strip: no value changes the kernel's time.
  float* input = allocate<float>(input_side * input_side);
  float* output = allocate<float>(side * side);

  void convolve(int first_block, int blocks) const {
    convolution<<<blocks, dim3(BLOCK_X, BLOCK_Y)>>>(output, input, first_block);
    check(cudaGetLastError());
  }
};

void copy_rectangle(float* to, int to_pitch, const float* from, int from_pitch, int columns,
                    int rows) {
  check(cudaMemcpy2D(to, to_pitch * sizeof(float), from, from_pitch * sizeof(float),
                     columns * sizeof(float), rows, cudaMemcpyDefault));
}

bool is_right(const Images& images, int block) {
  const int left = block % blocks_across * width, top = block / blocks_across * height;
  const int columns = min(width, side - left), rows = min(height, side - top);
  const auto filter = random_values<float>(taps * taps, -1, 1);
  const auto patch = random_values<float>(patch_width * patch_height, -2, 2);
  std::vector<float> pixels(columns * rows);

  check(cudaMemcpyToSymbol(weights, filter.data(), sizeof weights));
  copy_rectangle(&images.input[top * input_side + left], input_side, patch.data(), patch_width,
                 columns + taps - 1, rows + taps - 1);
  images.convolve(block, 1);
  copy_rectangle(pixels.data(), columns, &images.output[top * side + left], side, columns, rows);

  for (int i = 0; i < columns * rows; ++i) {
    double sum = 0;
    for (int tap = 0; tap < taps * taps; ++tap) {
      const int y = i / columns + tap / taps, x = i % columns + tap % taps;
      sum += patch[y * patch_width + x] * filter[tap];
    }
    if (!(std::fabs(pixels[i] - sum) <= 1e-3)) return false;
  }
  return true;
}

int blocks_in_a_wave() {
  int each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, convolution, BLOCK_X * BLOCK_Y, 0));
  return each * device_properties().multiProcessorCount;
}

/// The launch and the last blocks' end are paid once, however long the
/// strip. So only what it takes beyond a strip of one wave is scaled up.
double image_microseconds(const Images& images, long waves) {
  // In the midst of the image, L2 is as full of inputs as of results.
  const auto strip = [&](int blocks) {
    return microseconds(L2::half_dirty, [&] { images.convolve(0, blocks); });
  };
  const int wave = blocks_in_a_wave();
  if (waves >= ceil_div(image_blocks, wave)) return strip(image_blocks);
  const int blocks = waves * wave;
  // Every SM then has the code before either strip, so that the two differ only in length.
  images.convolve(0, device_properties().multiProcessorCount);
  const double first = strip(wave), all = strip(blocks);
  return first + (all - first) * (image_blocks - wave) / (blocks - wave);
}

int main(int argc, char** argv) {
  char* end = nullptr;
  const long waves = argc == 2 ? std::strtol(argv[1], &end, 10) : 0;
  if (argc > 1 && (waves < 2 || *end != '\0')) {
    std::fprintf(stderr, "usage: %s [WAVES]\nA strip has at least 2 waves.\n", argv[0]);
    return 2;
  }
  const Images images;
  const bool passed = is_right(images, blocks_across + 1) && is_right(images, image_blocks - 1);
  std::printf("convolution: %s\n", passed ? "passed" : "FAILED");
  if (!passed) return 1;
  if (waves != 0) {
    std::printf("image: %d blocks\n", image_blocks);
    print_time(image_microseconds(images, waves));
  }
  return 0;
}
