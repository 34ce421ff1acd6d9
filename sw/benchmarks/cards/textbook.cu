// Sixteen first kernels of a course, in the forms that measured/textbook.csv has the times of. As
// there, sizes are arguments, shared memory is dynamic, no pointer is const or restrict, and no
// loop has a pragma.
#include "textbook/convolution_1d.cuh"
#include "textbook/convolution_2d.cuh"
#include "textbook/elementwise.cuh"
#include "textbook/histogram.cuh"
#include "textbook/products.cuh"

int main(int argc, char** argv) {
  return run(argc, argv,
             {{"add_uncoalesced", add<add_uncoalesced>},
              {"add_coalesced", add<add_coalesced>},
              {"grayscale", convert_to_gray},
              {"convolution_1d_basic", convolve_1d_basic},
              {"convolution_1d_constant", convolve_1d<convolution_1d_constant, 0>},
              {"convolution_1d_tiled", convolve_1d<convolution_1d_tiled, block_1d + taps - 1>},
              {"convolution_1d_caching", convolve_1d<convolution_1d_caching, block_1d>},
              {"convolution_2d_basic", convolve_2d_basic},
              {"convolution_2d_constant", convolve_2d<convolution_2d_constant, false>},
              {"convolution_2d_tiled", convolve_2d<convolution_2d_tiled, true>},
              {"matmul_naive", multiply_matrices<matmul_naive, 0>},
              {"matmul_tiled", multiply_matrices<matmul_tiled, 2>},
              {"matvec", multiply_vector<matvec, false>},
              {"matvec_shared", multiply_vector<matvec_shared, true>},
              {"histogram_global", count_in_global},
              {"histogram_shared", count_in_shared}});
}
