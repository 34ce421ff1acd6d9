// A 15x15 filter over a 4096x4096 image, tuned by five macros: the threads of a block, the pixels
// of a thread, and whether loads go through __ldg.
#pragma once

#include "array.cuh"

#ifndef BLOCK_X
#define BLOCK_X 48
#define BLOCK_Y 2
#define TILE_X 1
#define TILE_Y 5
#define LDG 0
#endif

constexpr int taps = 15, side = 4096, input_side = side + taps - 1;
/// A block makes this many pixels, from a patch of the input.
constexpr int width = BLOCK_X * TILE_X, height = BLOCK_Y * TILE_Y;
constexpr int patch_width = width + taps - 1, patch_height = height + taps - 1;
constexpr int blocks_across = ceil_div(side, width);
constexpr int image_blocks = blocks_across * ceil_div(side, height);
constexpr bool has_ragged_edge = side % width != 0 || side % height != 0;

__constant__ float weights[taps][taps];

/// Blocks are numbered row by row, the order in which a card starts those of a grid in two
/// dimensions. A launch can thus cover any stretch of them.
__global__ void convolution(float* output, const float* input, unsigned first_block) {
  __shared__ float patch[patch_height][patch_width];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const unsigned block = first_block + blockIdx.x;
  const int left = block % blocks_across * width, top = block / blocks_across * height;

#pragma unroll
  for (int i = ty; i < patch_height; i += BLOCK_Y) {
#pragma unroll
    for (int j = tx; j < patch_width; j += BLOCK_X) {
      const int y = top + i, x = left + j;
      if (!has_ragged_edge || (y < input_side && x < input_side)) {
        patch[i][j] = LDG ? __ldg(&input[y * input_side + x]) : input[y * input_side + x];
      }
    }
  }
  __syncthreads();

  float sums[TILE_Y][TILE_X] = {};
#pragma unroll
  for (int i = 0; i < taps; ++i) {
#pragma unroll
    for (int j = 0; j < taps; ++j) {
#pragma unroll
      for (int y = 0; y < TILE_Y; ++y) {
#pragma unroll
        for (int x = 0; x < TILE_X; ++x) {
          sums[y][x] += patch[ty + y * BLOCK_Y + i][tx + x * BLOCK_X + j] * weights[i][j];
        }
      }
    }
  }

#pragma unroll
  for (int i = 0; i < TILE_Y; ++i) {
#pragma unroll
    for (int j = 0; j < TILE_X; ++j) {
      const int y = top + ty + i * BLOCK_Y, x = left + tx + j * BLOCK_X;
      if (!has_ragged_edge || (y < side && x < side)) output[y * side + x] = sums[i][j];
    }
  }
}
