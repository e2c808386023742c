//! FLOPs, bytes and roofs, against figures worked out by hand.

use serde_json::{Value, json};

use crate::support::assert_contains;
use crate::support::fixture::Fixture;
use crate::support::kineto::{BF16, Kineto, scalar, tensor};
use crate::support::runs::picked;

type Input = (Value, &'static str, &'static str);

fn convolution(input: &[i64], weight: &[i64], values: [&'static str; 6]) -> Vec<Input> {
    let tensors = [tensor(input, "float"), tensor(weight, "float"), scalar("")];
    tensors.into_iter().chain(values.map(scalar)).collect()
}

#[test]
fn each_family_has_the_flops_and_bytes_of_its_formula() {
    let qkv = || {
        vec![
            tensor(&[2, 8, 10, 4], BF16),
            tensor(&[2, 2, 10, 4], BF16),
            tensor(&[2, 2, 10, 4], BF16),
        ]
    };
    let fp8 = "c10::Float8_e4m3fnuz";
    let mut backward = vec![tensor(&[1, 4, 3, 3], "float")];
    backward.extend(convolution(
        &[1, 2, 5, 5],
        &[4, 2, 3, 3],
        ["[1, 1]", "[0, 0]", "[1, 1]", "False", "[0, 0]", "1"],
    ));
    backward.push(scalar("[False, True, False]"));
    let cases: Vec<(&str, Vec<Input>, Value)> = vec![
        (
            "aten::mm",
            vec![tensor(&[2, 3], BF16), tensor(&[3, 5], BF16)],
            json!(["gemm", 60, 62]),
        ),
        (
            "aten::addmm",
            vec![
                tensor(&[5], "float"),
                tensor(&[2, 3], "float"),
                tensor(&[3, 5], "float"),
            ],
            json!(["gemm", 70, 144]),
        ),
        (
            "aten::bmm",
            vec![tensor(&[7, 2, 3], BF16), tensor(&[7, 3, 5], BF16)],
            json!(["gemm", 420, 434]),
        ),
        (
            "aten::_scaled_mm",
            vec![
                tensor(&[2, 3], fp8),
                tensor(&[3, 5], fp8),
                scalar(""),
                scalar(""),
                scalar(""),
                scalar(""),
                scalar("6"),
            ],
            json!(["gemm", 60, 61]),
        ),
        (
            "aten::_scaled_dot_product_flash_attention",
            [qkv(), vec![scalar("0."), scalar("True")]].concat(),
            json!(["attention", 12800, 3200]),
        ),
        (
            "aten::_scaled_dot_product_flash_attention_backward",
            [
                vec![tensor(&[2, 8, 10, 4], BF16)],
                qkv(),
                vec![scalar(""); 7],
                vec![scalar("False")],
            ]
            .concat(),
            json!(["attention", 64000, 6400]),
        ),
        // Two groups, and an output of 1×4×3×3.
        (
            "aten::convolution",
            convolution(
                &[1, 4, 5, 5],
                &[4, 2, 3, 3],
                ["[2, 2]", "[1, 1]", "[1, 1]", "False", "[0, 0]", "2"],
            ),
            json!(["convolution", 1296, 832]),
        ),
        // An output of 1×3×8.
        (
            "aten::convolution",
            convolution(
                &[1, 2, 4],
                &[2, 3, 2],
                ["[2]", "[0]", "[1]", "True", "[0]", "1"],
            ),
            json!(["convolution", 96, 176]),
        ),
        (
            "aten::convolution_backward",
            backward,
            json!(["convolution", 1296, 632]),
        ),
        (
            "aten::add",
            vec![tensor(&[4, 1], BF16), tensor(&[3], "float"), scalar("1")],
            json!(["elementwise", 12, 68]),
        ),
        (
            "aten::eq",
            vec![tensor(&[10], "long int"), scalar("0")],
            json!(["elementwise", 10, 90]),
        ),
        (
            "aten::copy_",
            vec![tensor(&[10], "float"), tensor(&[10], BF16)],
            json!(["copy", 0, 60]),
        ),
        (
            "aten::sum",
            vec![tensor(&[4, 6], "float"), scalar("[-1]"), scalar("False")],
            json!(["reduction", 24, 112]),
        ),
        (
            "aten::native_layer_norm",
            vec![
                tensor(&[4, 6], BF16),
                scalar("[6]"),
                tensor(&[6], BF16),
                tensor(&[6], BF16),
            ],
            json!(["normalisation", 120, 120]),
        ),
    ];
    for (name, inputs, expected) in cases {
        let rows = Kineto::default()
            .operator(name, 0, 10, &inputs)
            .answer("operators --by shape");
        assert_eq!(
            picked(&rows, "family flops bytes"),
            json!([expected]),
            "{name}"
        );
    }
}

#[test]
fn flops_count_once_against_the_time_of_everything_inside() {
    let mut trace = Kineto::default();
    let sizes = json!({"Input Dims": [[2, 3], [3, 5]], "Input type": [BF16, BF16]});
    trace
        .range("cpu_op", "aten::matmul", [0, 60])
        .add("cpu_op", "aten::mm", [1, 50], sizes);
    trace
        .operator(
            "aten::copy_",
            2,
            10,
            &[tensor(&[6], BF16), tensor(&[6], BF16)],
        )
        .kernel("gemm", [30, 70]);
    assert_eq!(
        picked(
            &trace.answer("operators --by shape"),
            "name calls gpu_ns flops"
        ),
        json!([["aten::mm", 1, 50_000, 60]])
    );
    let cut = trace.answer("operators --by shape --range 20us..");
    assert_eq!(picked(&cut, "gpu_ns flops"), json!([[40_000, null]]));
}

#[test]
fn rows_are_ranked_by_what_their_roof_would_save() {
    let square = |size| [tensor(&[size, size], BF16), tensor(&[size, size], BF16)];
    let mut trace = Kineto::default();
    trace.operator("aten::mm", 0, 1000, &square(8192)).operator(
        "aten::mm",
        2000,
        500,
        &square(4096),
    );
    let rows = trace.answer("operators --by shape");
    assert_eq!(
        picked(&rows, "shape roof"),
        json!([
            ["M=4096 N=4096 K=4096", "compute"],
            ["M=8192 N=8192 K=8192", "compute"]
        ])
    );
    // 2 × 8192³ FLOPs in 1 ms, of 304 × 2,048 × 2.1 GHz.
    assert!(
        (rows[1]["percent_of_roof"].as_f64().unwrap() - 84.096).abs() < 0.001,
        "{rows}"
    );
}

#[test]
fn a_figure_that_the_trace_cannot_give_is_empty_and_says_why() {
    let matrices = [
        tensor(&[4096, 4096], "float"),
        tensor(&[4096, 4096], "float"),
    ];
    let note_of = |trace: Value| {
        let fixture = Fixture::new();
        fixture.put("t.json", trace.to_string());
        let row = fixture.json("operators t.json --by shape")[0].take();
        assert_eq!(row["percent_of_roof"], Value::Null);
        row["note"].as_str().unwrap().to_owned()
    };
    let trace_of = |name, gpu_time, inputs: &[Input]| {
        Kineto::default().operator(name, 0, gpu_time, inputs).json()
    };
    let mut of_unknown_gpu = trace_of("aten::mm", 5000, &matrices);
    of_unknown_gpu["deviceProperties"][0]["name"] = "".into();
    assert_contains(&note_of(of_unknown_gpu), "GPU are not known");
    assert_contains(&note_of(trace_of("aten::mm", 10, &[])), "record_shapes");
    assert_contains(
        &note_of(trace_of("aten::mm", 10, &matrices)),
        "faster than the peak",
    );
    assert_contains(&note_of(trace_of("my::own", 10, &matrices)), "no formula");
    assert_contains(
        &note_of(trace_of(
            "aten::mm",
            10,
            &[tensor(&[i64::MAX, 9], BF16), tensor(&[9, 9], BF16)],
        )),
        "shapes",
    );
}

#[test]
fn a_gpu_is_known_although_rocm_numbers_it_after_the_cpus() {
    let mut trace = Kineto::default()
        .operator(
            "aten::mm",
            0,
            10,
            &[tensor(&[2, 3], BF16), tensor(&[3, 5], BF16)],
        )
        .json();
    trace["traceEvents"][2]["pid"] = 2.into();
    let fixture = Fixture::new();
    fixture.put("t.json", trace.to_string());
    assert_eq!(
        fixture.json("operators t.json --by shape")[0]["gpu"],
        "MI300X"
    );
}

#[test]
fn sizes_that_were_saved_again_as_fractions_or_text_are_the_same_sizes() {
    let matrices = [(json!([2.0, 3.0]), BF16, ""), (json!(["3", "5"]), BF16, "")];
    let mut trace = Kineto::default();
    trace.operator("aten::mm", 0, 10, &matrices);
    assert_eq!(trace.answer("operators --by shape")[0]["flops"], 60);
}
