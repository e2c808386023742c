// A histogram of positions. Its twin is `analysis::density::bin_on_cpu`.

const MAX_BINS: u32 = 2048u;
const THREADS: u32 = 256u;

struct Chunk {
    samples: u32,
    shift: u32,
    bins: u32,
    is_weighted: u32,
}

@group(0) @binding(0) var<uniform> chunk: Chunk;
@group(0) @binding(1) var<storage, read> positions: array<u32>;
@group(0) @binding(2) var<storage, read> weights: array<u32>;
// Two words a bin, the low one first: the default limits have no 64-bit atomics.
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;

// Sorted starts fall into the same few bins, and workgroup memory takes that contention far better.
var<workgroup> partial: array<atomic<u32>, MAX_BINS>;

fn carry(bin: u32, before: u32, added: u32) {
    if before + added < before {
        atomicAdd(&counts[2u * bin + 1u], 1u);
    }
}

@compute @workgroup_size(THREADS)
fn bin_samples(
    @builtin(global_invocation_id) global: vec3u,
    @builtin(local_invocation_index) thread: u32,
    @builtin(num_workgroups) groups: vec3u,
) {
    for (var index = global.x; index < chunk.samples; index += groups.x * THREADS) {
        let bin = positions[index] >> chunk.shift;
        var weight = 1u;
        if chunk.is_weighted != 0u {
            weight = weights[index];
        }
        if bin < chunk.bins {
            carry(bin, atomicAdd(&partial[bin], weight), weight);
        }
    }
    workgroupBarrier();
    for (var bin = thread; bin < chunk.bins; bin += THREADS) {
        let count = atomicLoad(&partial[bin]);
        if count != 0u {
            carry(bin, atomicAdd(&counts[2u * bin], count), count);
        }
    }
}
