// The source of wavelens's synthetic trace. No GPU ran it: its ISA and times are simulated.
#include "tiles.h"

constexpr int TILE = 128;
constexpr int STEP = 32;

// C = A * B, with A and B in half precision. A workgroup computes one tile of C.
__global__ void gemm_f16(const half* a, const half* b, float* c, int n, int depth) {
    __shared__ half stage_a[TILE * STEP];
    __shared__ half stage_b[TILE * STEP];

    const Tile tile = tile_of(blockIdx.x, n);
    const Lane lane = lane_of(threadIdx.x);
    Accumulator sum = {};

    for (int k = 0; k < tile.depth(depth); k += STEP) {
        const Fragment next_a = load_global(a, tile.row, k + STEP, lane);
        const Fragment next_b = load_global(b, tile.column, k + STEP, lane);

        for (int half_step = 0; half_step < 2; ++half_step) {
            const Operand left = load_shared(stage_a, half_step, lane);
            const Operand right = load_shared(stage_b, half_step, lane);
            sum = mfma_16x16x16(left, right, sum);
        }

        __syncthreads();
        store_shared(stage_a, lane, next_a);
        store_shared(stage_b, lane, next_b);
        __syncthreads();
    }

    store_global(c, tile, lane, sum);
}
