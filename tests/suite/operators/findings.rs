//! Each finding about operators, on a planted fault and a near miss.

use serde_json::{Value, json};

use super::steps::steps_of;
use crate::support::assert_contains;
use crate::support::kineto::{BF16, Kineto, scalar, tensor, training};

fn finding(trace: &Kineto, id: &str) -> Option<Value> {
    let report = trace.answer("report");
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["id"] == id)
        .cloned()
}

fn evidence(trace: &Kineto, id: &str) -> Option<String> {
    Some(finding(trace, id)?["evidence"].as_str().unwrap().to_owned())
}

/// Three steps of 1 ms, inside a function of the program.
fn each_step(add: impl Fn(&mut Kineto, i64)) -> Kineto {
    let mut trace = Kineto::default();
    trace.python("train.py(7): run", [0, 4000]);
    for step in 0..3 {
        add(
            trace.step(step, [1000 * step, 1000 * step + 1000]),
            1000 * step,
        );
    }
    trace
}

#[test]
fn a_gemm_far_from_its_roof_is_named_with_its_shape_and_its_line() {
    let with_size = |size| {
        each_step(|trace, at| {
            _ = trace.operator(
                "aten::mm",
                at,
                990,
                &[tensor(&[size, size], BF16), tensor(&[size, size], BF16)],
            )
        })
    };
    assert_contains(
        &evidence(&with_size(4096), "far_from_roof").unwrap(),
        "aten::mm M=4096 N=4096 K=4096 bf16 in train.py(7): run (11% of its roof",
    );
    assert_eq!(evidence(&with_size(7168), "far_from_roof"), None);
}

#[test]
fn the_title_of_slow_operators_names_a_family_only_if_all_are_of_it() {
    let title_with = |second: &str, inputs: &[_]| {
        let matrix = tensor(&[2048, 2048], BF16);
        let trace = each_step(|trace, at| {
            trace.operator("aten::mm", at, 480, &[matrix.clone(), matrix.clone()]);
            trace.operator(second, at + 500, 480, inputs);
        });
        finding(&trace, "far_from_roof").unwrap()["title"].clone()
    };
    let batch = tensor(&[2, 1024, 1024], BF16);
    assert_eq!(
        title_with("aten::bmm", &vec![batch; 2]),
        "GEMMs run far from the GPU's roof"
    );
    let mut attention = vec![tensor(&[2, 8, 1024, 64], BF16); 3];
    attention.extend([scalar("0."), scalar("False")]);
    assert_eq!(
        title_with("aten::_scaled_dot_product_flash_attention", &attention),
        "Matrix operators run far from the GPU's roof"
    );
}

#[test]
fn a_read_on_the_host_is_blamed_only_where_the_gpu_then_runs_dry() {
    let with_read = |operator: &'static str, copy: &'static str, next: i64| {
        each_step(move |trace, at| {
            trace.kernel("a", [at + 1, at + 500]).add(
                "cpu_op",
                operator,
                [at + 10, at + 505],
                json!({"Input Dims": [[8]]}),
            );
            trace.call("hipMemcpyWithStream", [at + 11, at + 504]).work(
                "gpu_memcpy",
                copy,
                [at + 500, at + 503],
                json!({}),
            );
            trace.kernel("b", [at + next, at + 1000]);
        })
    };
    let found = |trace: Kineto| evidence(&trace, "blocking_read");
    assert_contains(
        &found(with_read("aten::item", "Memcpy DtoD", 700)).unwrap(),
        ".item() of 8 values in train.py(7): run (591 µs, 3 times in 3 of 3 steps)",
    );
    assert_contains(
        &found(with_read("aten::_to_copy", "Memcpy DtoH", 700)).unwrap(),
        ".cpu()",
    );
    assert_eq!(found(with_read("aten::_to_copy", "Memcpy HtoD", 700)), None);
    assert_eq!(found(with_read("aten::item", "Memcpy DtoH", 508)), None);
}

#[test]
fn small_element_wise_kernels_in_a_row_could_be_fused() {
    let with_length = |gpu_time: i64| {
        each_step(move |trace, at| {
            for nth in 0..10 {
                trace.operator("aten::mul", at + 30 * nth, gpu_time, &[tensor(&[64], BF16)]);
            }
        })
    };
    assert_contains(
        &evidence(&with_length(3), "small_kernels").unwrap(),
        "10 kernels from aten::mul 64 in train.py(7): run",
    );
    assert_eq!(evidence(&with_length(25), "small_kernels"), None);
}

#[test]
fn the_data_loader_is_blamed_only_while_the_gpu_idles() {
    let with_end = |end: i64| {
        each_step(move |trace, at| {
            trace.range(
                "user_annotation",
                "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__",
                [at, at + 300],
            );
            trace.kernel("a", [at + 301, at + end]);
        })
    };
    assert_contains(
        &evidence(&with_end(1000), "data_loader").unwrap(),
        "the DataLoader in train.py(7): run (600 µs",
    );
    assert_eq!(evidence(&with_end(1300), "data_loader"), None);
}

#[test]
fn an_all_reduce_after_the_backward_pass_is_exposed_and_one_beside_it_is_not() {
    let with_start = |start: i64| {
        let mut trace = training();
        trace.stream = 1;
        for at in [1000 + start, 2000 + start, 3000 + start] {
            let message = json!({"Collective name": "allreduce", "dtype": "Float", "In msg nelems": 1024, "Group size": 8});
            trace
                .add("cpu_op", "record_param_comms", [at - 2, at + 1], message)
                .kernel("ncclDevKernel_Generic", [at, at + 190]);
        }
        trace
    };
    assert_contains(
        &evidence(&with_start(420), "exposed_all_reduce").unwrap(),
        "570 µs of an all-reduce of 4.00 KiB in train.py(7): run",
    );
    assert_eq!(evidence(&with_start(215), "exposed_all_reduce"), None);
}

#[test]
fn findings_leave_out_the_warm_up_and_the_tables_keep_it() {
    let trace = steps_of(&[9000, 100, 100, 100]);
    assert_eq!(
        evidence(&trace, "host_work").filter(|text| text.contains(" ms")),
        None
    );
    assert!(trace.answer("report")["gpu_time"][0]["idle_ns"].as_i64() > Some(8_000_000));
    assert_contains(
        &evidence(&steps_of(&[9000; 4]), "host_work").unwrap(),
        " ms",
    );
}
