//! How to record what a trace lacks, with the tool that wrote it.

use crate::trace::system::Recorder;

pub fn how_to_record_gpu_work(recorder: Option<Recorder>) -> &'static str {
    match recorder {
        Some(Recorder::Rocprofv3) => {
            "Record them with rocprofv3 --kernel-trace --memory-copy-trace, or all at once with --runtime-trace."
        }
        Some(Recorder::RocprofV1) => "Record them with rocprof --hip-trace or --hsa-trace.",
        Some(Recorder::RocprofV2) => "Record them with rocprofv2 --kernel-trace --hip-trace.",
        Some(Recorder::Rpd) => {
            "Record them with runTracer.sh, around the process that uses the GPU."
        }
        Some(Recorder::PyTorch) => {
            "Record them with ProfilerActivity.CUDA among the activities of torch.profiler."
        }
        Some(Recorder::RocprofSystems) => {
            "Record them with kernel_dispatch and memory_copy in ROCPROFSYS_ROCM_DOMAINS."
        }
        Some(Recorder::Jax) => {
            "Call block_until_ready() inside jax.profiler.trace, with a build of JAX that can profile its GPU."
        }
        None => "Switch their tracing on in the tool that wrote this file.",
    }
}

pub fn how_to_record_calls(recorder: Option<Recorder>) -> &'static str {
    match recorder {
        Some(Recorder::Rocprofv3) => {
            "Record the host's calls too, with rocprofv3 --runtime-trace, from before the first launch on."
        }
        Some(Recorder::RocprofV1) => "Record the host's calls too, with rocprof --hip-trace.",
        Some(Recorder::RocprofV2) => "Record the host's calls too, with rocprofv2 --hip-trace.",
        Some(Recorder::PyTorch) => {
            "Call torch.cuda.synchronize() before the profile begins, so that it has the launch of all its work."
        }
        Some(Recorder::RocprofSystems) => {
            "Record the host's calls too, with hip_runtime_api in ROCPROFSYS_ROCM_DOMAINS."
        }
        Some(Recorder::Rpd | Recorder::Jax) | None => {
            "Record the host's calls too, from before the first launch on."
        }
    }
}
