//! Finding steps, splitting their time, and their critical paths.

use serde_json::json;

use crate::support::fixture::column;
use crate::support::kineto::{Kineto, training};
use crate::support::runs::{Run, picked};

/// Steps that follow each other, each with four kernels.
pub fn steps_of(lengths: &[i64]) -> Kineto {
    let mut trace = Kineto::default();
    let mut start = 0;
    for (&length, number) in lengths.iter().zip(0..) {
        trace.step(number, [start, start + length]);
        for kernel in 0..4 {
            trace.operator("aten::mul", start + 25 * kernel, 20, &[]);
        }
        start += length;
    }
    trace
}

#[test]
fn work_belongs_to_the_step_that_launched_it_on_any_thread() {
    assert_eq!(
        picked(
            &training().answer("steps"),
            "step source start_ns host_ns compute_ns idle_ns steady"
        )[1],
        json!([1, "marker", 2_000_000, 1_000_000, 300_000, 700_000, true])
    );
    let mut late = Kineto::default();
    late.step(1, [0, 10]).step(2, [10, 20]).add(
        "kernel",
        "early",
        [0, 100],
        json!({"correlation": 99}),
    );
    late.call("hipLaunchKernel", [1, 2])
        .work("kernel", "a", [100, 150], json!({}));
    late.call("hipLaunchKernel", [11, 12])
        .work("kernel", "a", [153, 200], json!({}));
    assert_eq!(
        picked(&late.answer("steps"), "compute_ns idle_ns"),
        json!([[50_000, 0], [47_000, 3000]])
    );
}

#[test]
fn communication_and_copies_count_where_nothing_else_runs() {
    let mut trace = Kineto::default();
    trace.step(1, [0, 100]).kernel("a", [10, 40]);
    trace.stream = 1;
    trace.kernel("ncclDevKernel_Generic", [30, 60]);
    trace.stream = 2;
    trace
        .call("hipMemcpyAsync", [45, 46])
        .work("gpu_memcpy", "Memcpy DtoD", [50, 65], json!({}));
    assert_eq!(
        picked(
            &trace.answer("steps"),
            "compute_ns communication_ns copy_ns idle_ns"
        ),
        json!([[30_000, 20_000, 5000, 45_000]])
    );
}

#[test]
fn warm_up_outliers_and_a_cut_step_are_marked() {
    let mut trace = steps_of(&[900, 300, 100, 104, 100, 500, 102, 100]);
    trace
        .step(8, [2206, 2306])
        .kernel("a", [2210, 2220])
        .call("hipLaunchKernel", [2230, 2231]);
    assert_eq!(
        column(&trace.answer("steps"), "status"),
        json!([
            "warm-up",
            "warm-up",
            "steady",
            "steady",
            "steady",
            "outlier",
            "steady",
            "steady",
            "cut short"
        ])
    );
}

#[test]
fn a_server_has_prefill_and_decode_steps_and_a_long_prefill_is_no_outlier() {
    let mut trace = Kineto::default();
    let names = [
        "step[EXTEND bs=1 toks=900]",
        "step[DECODE bs=4]",
        "execute_context_0(0)_generation_4(4)",
        "execute_context_1(9)_generation_4(4)",
        "step[DECODE bs=4]",
    ];
    for (name, nth) in names.into_iter().zip(0..) {
        let length = if nth == 0 { 900 } else { 50 };
        trace
            .range("user_annotation", name, [1000 * nth, 1000 * nth + length])
            .kernel("a", [1000 * nth + 2, 1000 * nth + length]);
    }
    let steps = trace.answer("steps");
    assert_eq!(
        column(&steps, "phase"),
        json!(["prefill", "decode", "decode", "mixed", "decode"])
    );
    assert_eq!(
        column(&steps, "steady"),
        json!([true, true, true, true, true])
    );
}

#[test]
fn steps_come_from_ranges_that_hold_the_launches_or_from_a_chosen_name_or_from_the_kernels() {
    let run_with = |has_batches: bool| {
        let mut trace = Kineto::default();
        for nth in 0..4 {
            let at = 1000 * nth;
            if has_batches {
                trace.range("user_annotation", &format!("batch {nth}"), [at, at + 900]);
            }
            trace.range("user_annotation", "Optimizer.step", [at + 500, at + 800]);
            trace
                .kernel("a", [at + 10, at + 50])
                .kernel("b", [at + 100, at + 150])
                .kernel("c", [at + 600, at + 610]);
        }
        trace
    };
    let keys = "source name compute_ns";
    assert_eq!(
        picked(&run_with(true).answer("steps"), keys)[3],
        json!(["range", "batch 3", 100_000])
    );
    assert_eq!(
        picked(&run_with(true).answer("steps --step Optim"), keys)[3],
        json!(["name", "Optimizer.step", 10_000])
    );
    assert_eq!(
        picked(&run_with(false).answer("steps"), keys)[3],
        json!(["kernels", null, 100_000])
    );
    assert_eq!(run_with(true).answer("steps --step absent"), json!([]));
    assert!(
        Run::of_lengths("one", [50; 9])
            .report()
            .get("steps")
            .is_none()
    );
}

#[test]
fn the_critical_path_crosses_streams_and_threads_and_skips_what_was_hidden() {
    let mut trace = Kineto::default();
    trace.step(1, [0, 400]).kernel("first", [10, 100]);
    trace.stream = 1;
    trace
        .kernel("hidden", [20, 30])
        .call("hipStreamWaitEvent", [31, 32]);
    trace
        .call("hipLaunchKernel", [33, 34])
        .work("kernel", "second", [100, 200], json!({}));
    trace.call("hipStreamSynchronize", [40, 201]);
    trace.thread = 1;
    trace.kernel("third", [301, 450]);
    assert_eq!(
        picked(
            &trace.answer("steps --critical-path 1"),
            "kind name track duration_ns"
        ),
        json!([
            ["host", null, "Thread 5", 9000],
            ["dispatch", null, "GPU 0 · Stream 7", 1000],
            ["compute", "first", "GPU 0 · Stream 7", 90_000],
            ["compute", "second", "GPU 0 · Stream 8", 100_000],
            ["host", null, "Thread 5", 1000],
            ["host", null, "Thread 6", 99_000],
            ["dispatch", null, "GPU 0 · Stream 8", 1000],
            ["compute", "third", "GPU 0 · Stream 8", 149_000],
        ])
    );
}
